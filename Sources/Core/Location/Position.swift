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
    func isWithin(_ limit: Metres) -> Bool { claim.isWithin(limit) }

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
