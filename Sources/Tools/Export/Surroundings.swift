import Geocoder

/// The area that a map's data covers, and the streets in it.
struct Surroundings {
    /// A hundredth of a degree each way: about a kilometre.
    private struct Cell: Hashable {
        var row: Int
        var column: Int
    }

    private static let mostCells: Int = 20_000
    /// About 2 MB of page.
    private static let mostPoints: Int = 200_000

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

    private static func place(_ latitude: Double, _ longitude: Double) -> Coordinate? {
        Coordinate(latitude: min(max(latitude, -90), 90), longitude: Degrees(longitude + 180).normalized.value - 180)
    }
}

extension ClosedRange<Double> {
    fileprivate var length: Double { upperBound - lowerBound }

    fileprivate func widened(by margin: Double) -> ClosedRange<Double> { lowerBound - margin...upperBound + margin }
}
