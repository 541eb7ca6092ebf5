import Geo

extension Position {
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
    var assumedAccuracy: Metres { accuracy ?? Metres(fix.isWeak ? 100 : 10) }

    /// How far the fixes of a standing receiver may stray. Low HDOP does not shrink it: reflections remain.
    var wander: Metres { Metres(15) + max(assumedAccuracy, Metres(5)) * 2 }

    func distance(to other: Position) -> Metres { fix.coordinate.distance(to: other.fix.coordinate) }
}
