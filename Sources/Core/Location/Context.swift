import Geo
import PinfixAccuracy
import PinfixMotion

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
    /// An index has been built, so the place is to be reported again.
    case newMap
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
    /// Whether the receiver of the running track stands or moves, and its open stay.
    var motion: StayFinder = StayFinder()
    var lastAtRest: Position?
    /// It is here and not in the tracker, which is copied for each epoch. Changing an array in a copy would allocate.
    var backlog: Backlog = Backlog()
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

    /// Reports the crossings that a fix of a search proves.
    mutating func reportCrossings(at position: Position) {
        let sample = Sample(position)
        reportCrossings(at: position, sample, standingAt: sample.point)
    }

    /// `place` is where the receiver stands, or nil if it moves.
    mutating func reportCrossings(at position: Position, _ sample: Sample, standingAt place: Point?) {
        for (change, region) in regions.move(to: sample, standingAt: place, skipsWatched: !watches.isEmpty) {
            report(.region(change, region, named(position)))
        }
    }
}
