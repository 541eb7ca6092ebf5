import Geo
import Glibc

/// Which regions the receiver is in, with hysteresis at their edges.
struct RegionMonitor {
    /// A region as a ball in space, so that a distance costs no trigonometry.
    private struct Ball {
        let centre: Point
        let radius: Double
        let isWatched: Bool
        /// Nil until a first fix decides.
        var isInside: Bool?
    }

    /// Metres from the centre of the Earth.
    private struct Point {
        private let x: Double
        private let y: Double
        private let z: Double

        init(_ coordinate: Coordinate) {
            let north = Degrees(coordinate.latitude).radians
            let east = Degrees(coordinate.longitude).radians
            x = Coordinate.earthRadius.value * cos(north) * cos(east)
            y = Coordinate.earthRadius.value * cos(north) * sin(east)
            z = Coordinate.earthRadius.value * sin(north)
        }

        func distance(to other: Point) -> Double {
            let dx = x - other.x
            let dy = y - other.y
            let dz = z - other.z
            return (dx * dx + dy * dy + dz * dz).squareRoot()
        }
    }

    /// The names of the regions that hold the receiver, in the order of the settings.
    private(set) var inside: [String] = []
    private(set) var hasWatched: Bool = false
    private var regions: [Region] = []
    private var balls: [Ball] = []
    /// Nothing can change within `clearance` of the place where the regions were last gone through.
    private var lastScan: (place: Point, clearance: Double)?

    /// Takes their state from the last position before a restart, if there is one.
    init(_ regions: [Region], resumingAt last: Position?) {
        guard let last else {
            load(regions) { _ in nil }
            return
        }
        let inside = Set(last.regions)
        let margin = max(last.accuracy ?? Metres(0), Metres(50))
        load(regions) { region in
            if inside.contains(region.name) { return true }
            let depth = region.radius - last.fix.coordinate.distance(to: region.centre)
            if last.regionsOmitted > 0 { return depth >= Metres(0) }
            // A region that lay all round the receiver and was not named has been added since.
            return depth < min(margin, region.radius * 0.5) ? false : nil
        }
    }

    /// Regions that keep their name keep their state, but for a watched one that has changed: that is a new anchorage.
    mutating func replace(with regions: [Region]) {
        let states = Dictionary(zip(self.regions.map { $0.name }, balls.map { $0.isInside })) { first, _ in first }
        let known = Set(self.regions)
        load(regions) { $0.isWatched && !known.contains($0) ? nil : states[$0.name] ?? nil }
    }

    /// The crossings that this position proves, exits first. A track leaves watched regions to their watches.
    mutating func move(to position: Position, skipsWatched: Bool) -> [(RegionChange, Region)] {
        guard !balls.isEmpty else { return [] }
        let place = Point(position.fix.coordinate)
        if let lastScan, place.distance(to: lastScan.place) < lastScan.clearance { return [] }
        var exits: [(RegionChange, Region)] = []
        var entries: [(RegionChange, Region)] = []
        var clearance: Double = .infinity
        for index in balls.indices where !(skipsWatched && balls[index].isWatched) {
            let depth = balls[index].radius - place.distance(to: balls[index].centre)
            switch balls[index].isInside {
            case nil:
                balls[index].isInside = depth >= 0
                if depth >= 0 { entries.append((.inside, regions[index])) }
            // Half the radius is always deep enough, or a small region could never be entered.
            case false? where depth >= min(position.assumedAccuracy.value, balls[index].radius / 2):
                balls[index].isInside = true
                entries.append((.enter, regions[index]))
            case true? where -depth > position.wander.value:
                balls[index].isInside = false
                exits.append((.exit, regions[index]))
            case true?, false?:
                break
            }
            clearance = min(clearance, balls[index].isInside == true ? depth : -depth)
        }
        lastScan = (place, clearance)
        guard !exits.isEmpty || !entries.isEmpty else { return [] }
        listInside()
        return exits + entries
    }

    /// Takes a watch's word for the side of its region that the receiver is on.
    mutating func settle(_ region: Region, at index: Int, isInside: Bool) -> RegionChange? {
        guard balls.indices.contains(index), balls[index].isInside != isInside, regions[index] == region else {
            return nil
        }
        let wasKnown = balls[index].isInside != nil
        balls[index].isInside = isInside
        listInside()
        return isInside ? (wasKnown ? .enter : .inside) : wasKnown ? .exit : nil
    }

    /// Whether a region that has not been entered begins within `reach`.
    func hasEntrance(within reach: Metres, of coordinate: Coordinate) -> Bool {
        let place = Point(coordinate)
        if let lastScan, place.distance(to: lastScan.place) + reach.value < lastScan.clearance { return false }
        return balls.contains { $0.isInside != true && place.distance(to: $0.centre) < $0.radius + reach.value }
    }

    /// The regions that hold a place, by geometry alone.
    func names(around coordinate: Coordinate) -> [String] {
        let place = Point(coordinate)
        return balls.indices.filter { place.distance(to: balls[$0].centre) <= balls[$0].radius }.map {
            regions[$0].name
        }
    }

    private mutating func load(_ regions: [Region], isInside: (Region) -> Bool?) {
        let diameter = 2 * Coordinate.earthRadius.value
        self.regions = regions
        balls = regions.map { region in
            let chord = diameter * sin(min(region.radius.value / diameter, .pi / 2))
            return Ball(
                centre: Point(region.centre), radius: chord, isWatched: region.isWatched, isInside: isInside(region))
        }
        hasWatched = regions.contains { $0.isWatched }
        lastScan = nil
        listInside()
    }

    private mutating func listInside() {
        inside = balls.indices.filter { balls[$0].isInside == true }.map { regions[$0].name }
    }
}
