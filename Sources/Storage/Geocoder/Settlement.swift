import Geo

/// A city, town, village or hamlet, for drawing its name.
package struct Settlement: Equatable, Sendable {
    package var name: String
    package var kind: SettlementKind
    package var coordinate: Coordinate

    static func all(in box: Box, of files: [IndexFile], limit: Int) -> [Settlement] {
        var byKind: [[Settlement]] = [[], [], [], []]
        for layer in [Layer.towns, .villages] {
            files.forEach(in: layer, touching: box) { feature in
                guard let kind = SettlementKind(rawValue: feature.kind), byKind.indices.contains(Int(feature.kind)),
                    byKind[Int(feature.kind)].count < limit, feature.box.touches(box),
                    let name = feature[.name], let centre = feature.box.centre.coordinate
                else { return }
                byKind[Int(feature.kind)].append(Settlement(name: name, kind: kind, coordinate: centre))
            }
        }
        return Array(byKind.joined().prefix(max(limit, 0)))
    }

    /// The nearest one in the built-in table.
    package static func builtIn(near point: Coordinate, within reach: Metres) -> Settlement? {
        Towns.nearest(to: point, within: reach).map {
            let kind: SettlementKind = $0.population >= 100_000 ? .city : $0.population >= 10_000 ? .town : .village
            return Settlement(name: $0.name, kind: kind, coordinate: $0.coordinate)
        }
    }
}
