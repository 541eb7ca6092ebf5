import Geo
import Geocoder

/// The area that a map's data covers, and the streets and towns in it.
struct Surroundings {
    /// A square of a hundredth of a degree, which is about a kilometre.
    private struct Cell: Hashable {
        var row: Int
        var column: Int
    }

    /// The most cells that are searched for streets.
    private static let mostCells: Int = 20_000
    /// The most points of streets on a page. They take about 2 MB.
    private static let mostPoints: Int = 200_000
    private static let mostTowns: Int = 1500
    /// A screen is wider than it is high, so the margin to the east and west is this many times that to the north.
    private static let viewAspect: Double = 1.5

    /// For each cell that holds a place, the value of `placeCount` at its newest place.
    private var newestPlaces: [Cell: Int] = [:]
    private var placeCount: Int = 0
    private var latitudes: ClosedRange<Double>?
    private var longitudes: ClosedRange<Double>?
    /// The longitudes again, counted from 0 to 360. For a trip across the 180th meridian this is the narrower range.
    private var eastings: ClosedRange<Double>?

    mutating func add(_ place: Coordinate) {
        func stretch(_ range: inout ClosedRange<Double>?, to value: Double) {
            range = min(range?.lowerBound ?? value, value)...max(range?.upperBound ?? value, value)
        }
        stretch(&latitudes, to: place.latitude)
        stretch(&longitudes, to: place.longitude)
        stretch(&eastings, to: place.longitude < 0 ? place.longitude + 360 : place.longitude)
        placeCount += 1
        let row = Int((place.latitude * 100).rounded(.down))
        newestPlaces[Cell(row: row, column: Int((place.longitude * 100).rounded(.down)))] = placeCount
    }

    var vicinity: Vicinity { Vicinity(cellMiddles: newestPlaces.keys.compactMap(Self.middle)) }

    private var cellsNewestFirst: [Cell] { newestPlaces.sorted { $0.value > $1.value }.map { $0.key } }

    /// The range of longitudes to show. It goes across the 180th meridian only if that is clearly the shorter way.
    private var westToEast: ClosedRange<Double>? {
        guard let longitudes, let eastings else { return nil }
        return eastings.length < longitudes.length - 1 ? eastings : longitudes
    }

    var middleLongitude: Double { westToEast.map { $0.lowerBound + $0.length / 2 } ?? 0 }

    /// The main roads of the opening view, and then every street in and next to the cells that hold a place, newest
    /// first. `isCut` says whether a limit was reached before the oldest cell.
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
        // A view of more than about 200 km would show the roads too small to be of use.
        if margin < 1 {
            gather(latitudes.widened(by: margin), westToEast.widened(by: Self.viewAspect * margin), limit: 6000)
        }
        var searched: Set<Cell> = []
        for visited in cellsNewestFirst {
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

    /// The towns that the indexes have in and around the view, and the built-in town nearest to each part of the data.
    /// `hasBuiltIn` says whether any built-in town was added.
    func towns(from geocoder: Geocoder) -> (towns: [Settlement], hasBuiltIn: Bool) {
        guard let latitudes, let westToEast else { return ([], false) }
        let margin = 0.05 + max(latitudes.length, westToEast.length) / 2
        // The box must stay under 360° wide.
        let across = westToEast.widened(by: min(Self.viewAspect * margin, max(179 - westToEast.length / 2, 0)))
        guard let southWest = Self.place(latitudes.lowerBound - margin, across.lowerBound),
            let northEast = Self.place(latitudes.upperBound + margin, across.upperBound)
        else { return ([], false) }
        var towns = geocoder.settlements(southWest: southWest, northEast: northEast, limit: Self.mostTowns)
        let indexed = towns.count
        var searched: Set<Cell> = []
        for cell in cellsNewestFirst where searched.count < Self.mostTowns {
            // One lookup serves each block of two by two cells.
            guard searched.insert(Cell(row: cell.row >> 1, column: cell.column >> 1)).inserted,
                let middle = Self.middle(of: cell),
                let town = Settlement.builtIn(near: middle, within: Metres(50_000))
            else { continue }
            // Built-in names are English and an index's are local, so a town that is in both is recognised by its
            // position.
            let isKnown = towns.contains { $0.coordinate.distance(to: town.coordinate) < Metres(3000) }
            if !isKnown { towns.append(town) }
        }
        return (towns, towns.count > indexed)
    }

    private static func middle(of cell: Cell) -> Coordinate? {
        place((Double(cell.row) + 0.5) / 100, (Double(cell.column) + 0.5) / 100)
    }

    private static func place(_ latitude: Double, _ longitude: Double) -> Coordinate? {
        Coordinate(latitude: min(max(latitude, -90), 90), longitude: Degrees(longitude + 180).normalized.value - 180)
    }
}

extension ClosedRange<Double> {
    fileprivate var length: Double { upperBound - lowerBound }

    fileprivate func widened(by margin: Double) -> ClosedRange<Double> { lowerBound - margin...upperBound + margin }
}
