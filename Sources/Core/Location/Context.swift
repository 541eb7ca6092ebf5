import Geo

/// Why a search or a track is made to end.
enum Ending {
    case stop, shutDown, endOfInput
}

/// What outlives a search or a track, and what every mode needs while it handles an event.
struct Context {
    var settings: LocatorSettings
    var regions: RegionWatch
    var health: ReceiverHealth = ReceiverHealth()
    var latest: Position?
    var now: Instant = .zero
    /// The caller's own array, on loan for the length of one event.
    var actions: [Locator.Action] = []

    mutating func report(_ report: Report) { actions.append(.report(report)) }

    /// The position with the names of the regions that it lies in.
    func named(_ position: Position) -> Position {
        var named = position
        named.regions = regions.inside
        return named
    }

    mutating func reportCrossings(at position: Position) {
        for (change, name) in regions.move(to: position) { report(.region(change, name: name, named(position))) }
    }

    mutating func report(_ visit: Visit?) {
        guard let visit else { return }
        var place = visit.place
        // The visit is known only once it is left, so the regions of the moment are not its own.
        place.regions = regions.names(around: place.fix.coordinate)
        report(.visit(place, arrival: visit.arrival, departure: visit.departure))
    }
}
