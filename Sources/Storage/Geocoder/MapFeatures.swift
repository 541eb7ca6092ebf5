import Geo
import PinfixAddressIndex

/// A piece of a named street, for drawing on a map.
package struct Street: Equatable, Sendable {
    package var name: String
    package var kind: StreetKind
    package var points: [Coordinate]

    /// Returns up to `limit` pieces that touch `box`, the more important roads first.
    static func all(in box: Box, of files: [IndexFile], limit: Int) -> [Street] {
        var byKind: [[Feature]] = StreetKind.allCases.map { _ in [] }
        files.forEach(in: .streets, touching: box) { feature in
            let rank = min(Int(feature.kind), byKind.count - 1)
            if byKind[rank].count < limit, feature.box.touches(box) { byKind[rank].append(feature) }
        }
        return byKind.joined().prefix(max(limit, 0)).compactMap(Street.init)
    }
}

extension Street {
    private init?(_ feature: Feature) {
        guard let name = feature[.name] else { return nil }
        var line: [GridPoint] = []
        feature.forEachSegment { start, end in
            if line.isEmpty { line.append(start) }
            line.append(end)
        }
        self.init(
            name: name, kind: StreetKind(rawValue: feature.kind) ?? .path, points: line.compactMap { $0.coordinate })
    }
}

/// A city, town, village or hamlet, for drawing its name on a map.
package struct Settlement: Equatable, Sendable {
    package var name: String
    package var kind: SettlementKind
    package var coordinate: Coordinate

    /// Returns up to `limit` settlements in `box`, the larger kinds first.
    static func all(in box: Box, of files: [IndexFile], limit: Int) -> [Settlement] {
        var byKind: [[Settlement]] = SettlementKind.allCases.map { _ in [] }
        for layer in [Layer.towns, .villages] {
            files.forEach(in: layer, touching: box) { feature in
                guard let kind = SettlementKind(rawValue: feature.kind) else { return }
                let rank = Int(kind.rawValue)
                guard byKind[rank].count < limit, feature.box.touches(box) else { return }
                guard let name = feature[.name], let centre = feature.box.centre.coordinate else { return }
                byKind[rank].append(Settlement(name: name, kind: kind, coordinate: centre))
            }
        }
        return Array(byKind.joined().prefix(max(limit, 0)))
    }

    /// Returns the nearest town of the built-in table. Its kind is judged by its population.
    package static func builtIn(near point: Coordinate, within reach: Metres) -> Settlement? {
        guard let town = Towns.nearest(to: point, within: reach) else { return nil }
        let kind: SettlementKind =
            switch town.population {
            case 100_000...: .city
            case 10_000...: .town
            default: .village
            }
        return Settlement(name: town.name, kind: kind, coordinate: town.coordinate)
    }
}
