import Geo

/// The stretches of national border that the indexes have, even where a clipped map has lost the rest of a country.
struct Borders {
    /// How much further than the nearest town another is sought, if the nearest is abroad.
    private static let detour: Metres = Metres(50_000)

    let files: [IndexFile]
    let probe: Probe

    /// Whether a border lies between the probe and `target`.
    func lie(before target: GridPoint) -> Bool { !countries(leftOnTheWayTo: target).isEmpty }

    /// The nearest built-in town on the probe's side of the borders, in `country` if that is known.
    func nearestTown(to point: Coordinate, in country: String?) -> Town? {
        guard let nearest = Towns.nearest(to: point) else { return nil }
        let reach = nearest.distance + Self.detour
        if let country {
            if nearest.countryCode == country { return nearest }
            return Towns.nearest(to: point, within: reach) { $0 == country } ?? nearest
        }
        var abroad: [String] = []
        var candidate: Town? = nearest
        while let town = candidate, countries(leftOnTheWayTo: GridPoint(town.coordinate)).contains(town.countryCode) {
            abroad.append(town.countryCode)
            candidate = Towns.nearest(to: point, within: reach) { !abroad.contains($0) }
        }
        return candidate ?? nearest
    }

    /// The countries that hold just one of the probe and `target`.
    private func countries(leftOnTheWayTo target: GridPoint) -> [String] {
        var box = Box(probe.point)
        box.include(Box(GridPoint(x: probe.point.x &+ GridPoint.wrapped(target.x &- probe.point.x), y: target.y)))
        var all: [String] = []
        // Two indexes may hold the same border, so each is counted alone.
        for file in files where file.header[.borders].featureCount > 0 {
            var odd: [String] = []
            [file].forEach(in: .borders, touching: box) { border in
                guard border.separates(probe, from: target), let code = border[.countryCode] else { return }
                if let known = odd.firstIndex(of: code) { odd.remove(at: known) } else { odd.append(code) }
            }
            all += odd
        }
        return all
    }
}
