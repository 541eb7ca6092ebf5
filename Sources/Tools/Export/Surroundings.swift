import Geo
import Geocoder

/// The area that a map's data covers, and the streets and towns in it.
struct Surroundings {
    /// A hundredth of a degree each way: about a kilometre.
    private struct Cell: Hashable {
        var row: Int
        var column: Int
    }

    private static let mostCells: Int = 20_000
    /// About 2 MB of page.
    private static let mostPoints: Int = 200_000

    private static let mostTowns: Int = 1500

    private var lastVisits: [Cell: Int] = [:]
    private var visits: Int = 0
    private var latitudes: ClosedRange<Double>?
    private var longitudes: ClosedRange<Double>?
    /// Counted from 0 to 360, in which a trip across the 180th meridian is short.
    private var eastings: ClosedRange<Double>?

    mutating func add(_ place: Coordinate) {
        func stretch(_ range: inout ClosedRange<Double>?, to value: Double) {
            range = min(range?.lowerBound ?? value, value)...max(range?.upperBound ?? value, value)
        }
        stretch(&latitudes, to: place.latitude)
        stretch(&longitudes, to: place.longitude)
        stretch(&eastings, to: place.longitude < 0 ? place.longitude + 360 : place.longitude)
        visits += 1
        let row = Int((place.latitude * 100).rounded(.down))
        lastVisits[Cell(row: row, column: Int((place.longitude * 100).rounded(.down)))] = visits
    }

    private var westToEast: ClosedRange<Double>? {
        guard let longitudes, let eastings else { return nil }
        return eastings.length < longitudes.length - 1 ? eastings : longitudes
    }

    var middleLongitude: Double { westToEast.map { $0.lowerBound + $0.length / 2 } ?? 0 }

    /// The main roads of the whole view, then every street near the data, newest places first, up to a limit.
    func streets(from geocoder: Geocoder) -> (streets: [Street], isCut: Bool) {
        var found: [Street] = []
        var seen: Set<[Coordinate]> = []
        var points = 0
        func gather(_ southToNorth: ClosedRange<Double>, _ westToEast: ClosedRange<Double>, limit: Int) {
            guard let southWest = Self.place(southToNorth.lowerBound, westToEast.lowerBound),
                let northEast = Self.place(southToNorth.upperBound, westToEast.upperBound)
            else { return }
            for street in geocoder.streets(southWest: southWest, northEast: northEast, limit: limit)
            where seen.insert(street.points).inserted {
                found.append(street)
                points += street.points.count
            }
        }
        guard let latitudes, let westToEast else { return ([], false) }
        let margin = 0.03 + max(latitudes.length, westToEast.length) / 2
        if margin < 1 { gather(latitudes.widened(by: margin), westToEast.widened(by: 1.5 * margin), limit: 6000) }
        var searched: Set<Cell> = []
        for (visited, _) in lastVisits.sorted(by: { $0.value > $1.value }) {
            guard points < Self.mostPoints, searched.count < Self.mostCells else { return (found, !found.isEmpty) }
            for neighbour in 0..<9 {
                let cell = Cell(row: visited.row + neighbour / 3 - 1, column: visited.column + neighbour % 3 - 1)
                guard searched.insert(cell).inserted else { continue }
                let south = Double(cell.row) / 100
                let west = Double(cell.column) / 100
                gather(south...south + 0.01, west...west + 0.01, limit: 3000)
            }
        }
        return (found, false)
    }

    /// The indexes' towns in and around the view, and where they have none near the data, the built-in table's.
    func towns(from geocoder: Geocoder) -> (towns: [Settlement], hasBuiltIn: Bool) {
        guard let latitudes, let westToEast else { return ([], false) }
        let margin = 0.05 + max(latitudes.length, westToEast.length) / 2
        let across = westToEast.widened(by: min(1.5 * margin, max(179 - westToEast.length / 2, 0)))
        guard let southWest = Self.place(latitudes.lowerBound - margin, across.lowerBound),
            let northEast = Self.place(latitudes.upperBound + margin, across.upperBound)
        else { return ([], false) }
        var towns = geocoder.settlements(southWest: southWest, northEast: northEast, limit: Self.mostTowns)
        let indexed = towns.count
        var searched: Set<Cell> = []
        for (cell, _) in lastVisits.sorted(by: { $0.value > $1.value }) where searched.count < Self.mostTowns {
            guard searched.insert(Cell(row: cell.row >> 1, column: cell.column >> 1)).inserted,
                let middle = Self.place((Double(cell.row) + 0.5) / 100, (Double(cell.column) + 0.5) / 100),
                let town = Settlement.builtIn(near: middle, within: Metres(50_000))
            else { continue }
            // The table's names are English, so only the place tells that an index has the town already.
            let isKnown = towns.contains { $0.coordinate.distance(to: town.coordinate) < Metres(3000) }
            if !isKnown { towns.append(town) }
        }
        return (towns, towns.count > indexed)
    }

    private static func place(_ latitude: Double, _ longitude: Double) -> Coordinate? {
        Coordinate(latitude: min(max(latitude, -90), 90), longitude: Degrees(longitude + 180).normalized.value - 180)
    }
}

extension ClosedRange<Double> {
    fileprivate var length: Double { upperBound - lowerBound }

    fileprivate func widened(by margin: Double) -> ClosedRange<Double> { lowerBound - margin...upperBound + margin }
}
