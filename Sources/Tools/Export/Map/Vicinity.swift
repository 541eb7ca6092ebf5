import Geo

/// Decides what lies near a page's own places. A page is made to be shared, so it holds nothing else.
struct Vicinity {
    /// Only the middle of each place's cell is known, and that is up to 790 m from the place. So whatever comes within
    /// 500 m of a place is near, and nothing beyond 2.1 km is.
    private static let reach: Metres = Metres(1300)
    private static let metresPerDegree: Double = Coordinate.earthRadius.value * .pi / 180

    /// The middles of the cells, by their whole hundredths of a degree of latitude.
    private let rows: [Int: [Coordinate]]

    init(cellMiddles: [Coordinate]) { rows = Dictionary(grouping: cellMiddles) { Self.row(at: $0.latitude) } }

    /// Whether any part of the circle is near.
    func touches(_ centre: Coordinate, radius: Metres = Metres(0)) -> Bool {
        let limit = radius + Self.reach
        let degrees = limit.value / Self.metresPerDegree
        let southmost = Self.row(at: max(centre.latitude - degrees, -90))
        let northmost = Self.row(at: min(centre.latitude + degrees, 90))
        return (southmost...northmost).contains { row in
            rows[row]?.contains { $0.distance(to: centre) <= limit } == true
        }
    }

    private static func row(at latitude: Double) -> Int { Int((latitude * 100).rounded(.down)) }
}
