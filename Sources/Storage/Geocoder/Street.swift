import Geo

/// A piece of a named street, for drawing.
package struct Street: Equatable, Sendable {
    /// From the most to the least important. The raw values are stored in indexes.
    package enum Kind: UInt8, CaseIterable, Sendable {
        case motorway, primary, secondary, residential, service, path
    }

    package var name: String
    package var kind: Kind
    package var points: [Coordinate]
}

extension Street {
    init?(_ feature: Feature) {
        guard let name = feature[.name] else { return nil }
        var line: [GridPoint] = []
        feature.forEachSegment { start, end in line += line.isEmpty ? [start, end] : [end] }
        self.init(name: name, kind: Kind(rawValue: feature.kind) ?? .path, points: line.compactMap { $0.coordinate })
    }
}
