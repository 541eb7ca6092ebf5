import Geo
import PinfixAccuracy
import PinfixMotion

package struct Heading: Equatable, Sendable {
    package enum Source: String, Sendable {
        case compass, course
    }

    package var trueNorth: Degrees?
    package var magnetic: Degrees?
    package var source: Source

    package init(trueNorth: Degrees?, magnetic: Degrees?, source: Source) {
        self.trueNorth = trueNorth
        self.magnetic = magnetic
        self.source = source
    }
}

/// A fix, with its estimated accuracy, its heading and the time at which it was received.
package struct Position: Equatable, Sendable {
    /// The fix's course is nil while the receiver stands still.
    package var fix: Fix
    package var claim: AccuracyClaim
    package var heading: Heading?
    package var receivedAt: Instant
    /// The names of the regions that the position lies in. It is filled in only for reports.
    package var regions: [String] = []
    /// For a position read from the journal: how many more region names its record had no room for.
    package var regionsOmitted: Int = 0
    /// Whether an anchor watch had the receiver inside its circle. Such a position is a swing, and no part of a trip.
    package var isAtAnchor: Bool = false
    /// Whether a track knows the receiver to stand, so that the fix's speed is noise. The journal does not keep this.
    var isStanding: Bool = false

    package init(fix: Fix, accuracy: Metres?, heading: Heading?, receivedAt: Instant, isAtAnchor: Bool = false) {
        self.fix = fix
        claim = AccuracyClaim(stated: accuracy, isWeak: fix.isWeak)
        self.heading = heading
        self.receivedAt = receivedAt
        self.isAtAnchor = isAtAnchor
    }

    /// Gives the fix its accuracy, and drops its course if the receiver is standing.
    init(_ fix: Fix, uere: Metres, receivedAt: Instant) {
        self.init(fix: fix, accuracy: fix.accuracy(uere: uere), heading: nil, receivedAt: receivedAt)
        if (fix.metresPerSecond ?? 0) < Pace.slowest { self.fix.course = nil }
    }

    /// Whether the accuracy is known and no worse than `limit`.
    func isWithin(_ limit: Metres) -> Bool {
        guard let accuracy else { return false }
        // Allow for rounding: in floating point, 1.1 × 3 is slightly more than 3.3.
        return accuracy.value <= limit.value + 1e-9
    }

    /// What is written as `accuracy_m`. It is nil if the receiver states nothing about the fix's quality.
    package var accuracy: Metres? { claim.stated }
    /// The accuracy if it is known. Otherwise 10 m together with the doubt, or 100 m for a weak fix.
    package var assumedAccuracy: Metres { claim.assumed }
    /// `assumedAccuracy` with the doubt left out. For a position read from the journal, the two are the same.
    package var accuracyWithoutDoubt: Metres { claim.withoutDoubt }
    /// `assumedAccuracy` with a doubt that halves only every 5 minutes. It too is the same in the journal.
    package var wanderAccuracy: Metres { claim.wander }

    /// The speed and course, if they are those of a real movement.
    package var travel: Travel? { isStanding ? nil : Travel(of: fix) }

    func distance(to other: Position) -> Metres { fix.coordinate.distance(to: other.fix.coordinate) }
}

/// A usable position, with the time by which speeds and durations are measured.
struct TimedPosition {
    /// If the receiver's clock advances by more than this between two fixes, it may have jumped.
    private static let longestStep: Duration = .seconds(10)

    var position: Position
    var at: Instant

    var place: Coordinate { position.fix.coordinate }

    /// The time since `previous` is taken from the receiver's clock, because the port may deliver fixes in bunches.
    /// If that clock has jumped or stood still, the times of arrival are used.
    init(_ position: Position, after previous: TimedPosition?) {
        self.position = position
        at = position.receivedAt
        guard let previous else { return }
        let step = position.fix.time.elapsed(since: previous.position.fix.time)
        let isOrdinary = step > .zero && step <= Self.longestStep
        at = previous.at + (isOrdinary ? step : position.receivedAt - previous.position.receivedAt)
    }
}

/// The running mean of places that lie close together.
struct MeanPlace {
    private(set) var place: Coordinate
    private var count: Double = 1

    init(_ first: Coordinate) { place = first }

    mutating func add(_ next: Coordinate) {
        count += 1
        add(next, share: 1 / count)
    }

    /// Moves the mean by `share` of the way to `next`, taking the short way across the 180th meridian.
    mutating func add(_ next: Coordinate, share: Double) {
        let east = Degrees(next.longitude - place.longitude).asLongitude
        let longitude = Degrees(place.longitude + east * share).asLongitude
        let latitude = place.latitude + (next.latitude - place.latitude) * share
        place = Coordinate(latitude: latitude, longitude: longitude) ?? place
    }
}
