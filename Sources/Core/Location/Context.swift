import Geo

/// Why a search or a track is ended from outside.
enum Ending {
    case stop, shutDown, endOfInput
}

/// What the locator passes to the mode that is running.
enum Step {
    case start(Trigger)
    /// The position is nil unless the epoch has a fresh fix. A compass can give a heading even without one.
    case epoch(Epoch, Position?, Heading?)
    case tick
    /// Opens the port now, if a track has closed it to save power.
    case wake
    case finish(Ending)
}

/// The state that all modes share. It outlives each search and each track.
struct Context {
    var settings: LocatorSettings
    var regions: RegionMonitor
    /// The anchor watches. There are none unless a track is running.
    var watches: [AnchorWatch] = []
    var health: ReceiverHealth = ReceiverHealth()
    var warmUp: WarmUp = WarmUp()
    var latest: Position?
    var now: Instant = .zero
    /// While an input is handled, this is the array that the caller passed to `Locator.handle`.
    var actions: [Locator.Action] = []

    mutating func report(_ report: Report) { actions.append(.report(report)) }

    /// Returns the position with the names of the regions that it lies in.
    func named(_ position: Position) -> Position {
        var named = position
        named.regions = regions.inside
        return named
    }

    mutating func reportCrossings(at position: Position) {
        for (change, region) in regions.move(to: position, skipsWatched: !watches.isEmpty) {
            report(.region(change, region, named(position)))
        }
    }

    mutating func report(_ visit: Visit?) {
        guard let visit else { return }
        var place = visit.place
        // A visit is reported after the receiver has left, so name the regions around its place, not the current ones.
        place.regions = regions.names(around: place.fix.coordinate)
        report(.visit(place, visit.stay))
    }
}
