import Geo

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

/// A fix with what the state machines know about it.
package struct Position: Equatable, Sendable {
    /// Its course is nil while the receiver stands still.
    package var fix: Fix
    package var accuracy: Metres?
    package var heading: Heading?
    package var receivedAt: Instant
    /// The names of the regions that it lies in. Filled in reports only.
    package var regions: [String] = []
    /// How many more it lies in, if it was read from a record that had no room for them.
    package var regionsOmitted: Int = 0

    package init(fix: Fix, accuracy: Metres?, heading: Heading?, receivedAt: Instant) {
        self.fix = fix
        self.accuracy = accuracy
        self.heading = heading
        self.receivedAt = receivedAt
    }

    /// Below about a knot, a stated speed and course are the receiver's own noise.
    static let slowestMovement: Double = 0.5

    /// A fix as it is reported: with its accuracy, and with no course while standing.
    init(_ fix: Fix, uere: Metres, receivedAt: Instant) {
        self.init(fix: fix, accuracy: fix.accuracy(uere: uere), heading: nil, receivedAt: receivedAt)
        if (fix.metresPerSecond ?? 0) < Self.slowestMovement { self.fix.course = nil }
    }

    /// Whether the accuracy is known and no worse than `limit`.
    func isWithin(_ limit: Metres) -> Bool {
        // In binary, 1.1 × 3 comes out a hair above 3.3.
        accuracy.map { $0.value <= limit.value + 1e-9 } ?? false
    }

    /// The accuracy to reckon with, for a receiver that states none too.
    package var assumedAccuracy: Metres { accuracy ?? Metres(fix.isWeak ? 100 : 10) }

    /// How far the fixes of a standing receiver may stray. Low HDOP does not shrink it: reflections remain.
    package var wander: Metres { Metres(15) + max(assumedAccuracy, Metres(5)) * 2 }

    func distance(to other: Position) -> Metres { fix.coordinate.distance(to: other.fix.coordinate) }
}

/// A usable position on the clock by which movement is judged.
struct Sample {
    var position: Position
    var at: Instant

    var place: Coordinate { position.fix.coordinate }

    /// Fixes reach us in bunches, so the receiver's clock spaces them better, unless it has leapt.
    init(_ position: Position, after previous: Sample?) {
        self.position = position
        at = position.receivedAt
        guard let previous else { return }
        let step = position.fix.time.elapsed(since: previous.position.fix.time)
        let isOrdinary = step > .zero && step <= .seconds(10)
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

    /// Moves that share of the way to `next`.
    mutating func add(_ next: Coordinate, share: Double) {
        let east = Degrees(next.longitude - place.longitude + 180).normalized.value - 180
        let longitude = Degrees(place.longitude + east * share + 180).normalized.value - 180
        let latitude = place.latitude + (next.latitude - place.latitude) * share
        place = Coordinate(latitude: latitude, longitude: longitude) ?? place
    }
}
