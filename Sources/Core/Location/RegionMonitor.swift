import Geo
import PinfixMotion

/// Keeps track of which regions the receiver is in.
///
/// A crossing counts only some way beyond the edge, so that a receiver that stands on an edge does not cross it
/// again and again.
struct RegionMonitor {
    /// A region as a ball in three dimensions, so that testing a position against it needs no trigonometry.
    private struct Ball {
        let centre: Point
        /// In metres.
        let radius: Double
        let isWatched: Bool
        /// It is nil until the first fix.
        var isInside: Bool?
    }

    /// The names of the regions that the receiver is in, in the order of the settings.
    private(set) var inside: [String] = []
    private(set) var hasWatched: Bool = false
    private var regions: [Region] = []
    private var balls: [Ball] = []
    /// Where all regions were last tested, and the distance from there to the nearest edge. Within that distance no
    /// region can be entered or left, so the test is skipped.
    private var lastScan: (place: Point, clearance: Double)?

    /// `last` is the last position before a restart, if there is one. It says which regions the receiver was in.
    init(_ regions: [Region], resumingAt last: Position?) {
        guard let last else {
            load(regions) { _ in nil }
            return
        }
        let inside = Set(last.regions)
        // A receiver can be this far inside a region without having entered it yet.
        let margin = max(last.accuracy ?? Metres(0), Metres(50))
        load(regions) { region in
            if inside.contains(region.name) { return true }
            let depth = region.radius - last.fix.coordinate.distance(to: region.centre)
            // The record had no room for all names, so the geometry must decide.
            if last.regionsOmitted > 0 { return depth >= Metres(0) }
            // If the receiver was deep inside a region that its record does not name, the region has been added since.
            let isNewRegion = depth >= min(margin, region.radius * 0.5)
            return isNewRegion ? nil : false
        }
    }

    /// Takes new regions. One that keeps its name keeps its state, unless it is watched and has been moved or resized,
    /// which makes it a new anchorage.
    mutating func replace(with regions: [Region]) {
        let oldStates = zip(self.regions, balls).map { region, ball in (region.name, ball.isInside) }
        let stateByName = Dictionary(oldStates) { first, _ in first }
        let oldRegions = Set(self.regions)
        load(regions) { region in
            if region.isWatched, !oldRegions.contains(region) { return nil }
            guard let state = stateByName[region.name] else { return nil }
            return state
        }
    }

    /// Returns the crossings that this position proves, exits first.
    ///
    /// `rest` is the place where the receiver stands, or nil if it moves.
    /// With `skipsWatched`, watched regions are left to their `AnchorWatch`.
    mutating func move(to sample: Sample, standingAt rest: Point?, skipsWatched: Bool) -> [(RegionChange, Region)] {
        guard !balls.isEmpty else { return [] }
        let place = sample.point
        if let lastScan, place.metres(to: lastScan.place) < lastScan.clearance { return [] }
        var exits: [(RegionChange, Region)] = []
        var entries: [(RegionChange, Region)] = []
        var clearance: Double = .infinity
        for index in balls.indices where !(skipsWatched && balls[index].isWatched) {
            // How far inside the region the position is. It is negative outside.
            let depth = balls[index].radius - place.metres(to: balls[index].centre)
            switch balls[index].isInside {
            case nil:
                balls[index].isInside = depth >= 0
                if depth >= 0 { entries.append((.inside, regions[index])) }
            // To enter, a fix must be inside by its accuracy. Half the radius is always enough, or else a small region
            // could never be entered.
            case false? where depth >= min(sample.accuracy, balls[index].radius / 2):
                balls[index].isInside = true
                entries.append((.enter, regions[index]))
            case true? where Self.hasLeft(balls[index], by: sample, standingAt: rest):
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

    /// Sets a watched region's state as its `AnchorWatch` has judged it. Returns the change to report, if any.
    mutating func settle(_ region: Region, at index: Int, isInside: Bool) -> RegionChange? {
        guard balls.indices.contains(index), balls[index].isInside != isInside, regions[index] == region else {
            return nil
        }
        let wasKnown = balls[index].isInside != nil
        balls[index].isInside = isInside
        listInside()
        guard wasKnown else { return isInside ? .inside : nil }
        return isInside ? .enter : .exit
    }

    /// Whether a region that has not been entered begins within `reach`.
    func hasEntrance(within reach: Metres, of coordinate: Coordinate) -> Bool {
        let place = Point(coordinate)
        if let lastScan, place.metres(to: lastScan.place) + reach.value < lastScan.clearance { return false }
        return balls.contains { $0.isInside != true && place.metres(to: $0.centre) < $0.radius + reach.value }
    }

    /// Returns the names of the regions that contain a place, regardless of their current state.
    func names(around coordinate: Coordinate) -> [String] {
        let place = Point(coordinate)
        let containing = balls.indices.filter { place.metres(to: balls[$0].centre) <= balls[$0].radius }
        return containing.map { regions[$0].name }
    }

    /// A moving receiver has left once it is further beyond the edge than a fix scatters. The fixes of a standing one
    /// can stray much further, so the place where it stands must lie beyond the edge too, by all of its doubt.
    private static func hasLeft(_ ball: Ball, by sample: Sample, standingAt rest: Point?) -> Bool {
        guard sample.point.metres(to: ball.centre) - ball.radius > sample.plainScatter else { return false }
        guard let rest else { return true }
        return rest.metres(to: ball.centre) - ball.radius > sample.scatter
    }

    private mutating func load(_ regions: [Region], isInside: (Region) -> Bool?) {
        self.regions = regions
        balls = regions.map { region in
            Ball(
                centre: Point(region.centre), radius: region.radius.value, isWatched: region.isWatched,
                isInside: isInside(region))
        }
        hasWatched = regions.contains { $0.isWatched }
        lastScan = nil
        listInside()
    }

    private mutating func listInside() {
        inside = balls.indices.filter { balls[$0].isInside == true }.map { regions[$0].name }
    }
}
