import Geo

/// One fix, with all that is needed to judge movement. It comes from a live receiver or from a journal's record.
///
/// Lengths are in metres, and speeds in metres a second.
package struct Sample: Equatable, Sendable {
    /// What is known about the time since the sample before.
    package enum Link: Sendable {
        /// The receiver was followed all the time, though not every fix need have been kept.
        case followed
        /// The receiver is looked at only now and then, as in mode `significant`.
        case glimpsed
        /// There were no fixes: the signal was lost, or the box was off.
        case gap
        /// This is the fix of a single search. Nothing is known about the time before and after it.
        case search
        /// Nothing could have travelled from the sample before to this one. Only `WildFixFilter` sets this.
        case leap
        /// The clock has been set back, so the time since the sample before is not known.
        case rewound
    }

    /// How far reflected signals can move the fixes of a standing receiver, whatever their accuracy.
    private static let reflection: Double = 15
    /// A better accuracy than this is not relied on, because reflections do not raise HDOP.
    private static let bestAccuracy: Double = 5
    /// In milliseconds. A receiver's clock steps back by up to 18 s when it learns the leap seconds, some minutes after
    /// a cold start. A longer step back is the start of another recording.
    package static let longestCorrection: Int64 = 20_000
    /// The time that is assumed to pass across such a step, in milliseconds.
    private static let usualEpoch: Int64 = 1000

    package var point: Point
    /// By the receiver's clock.
    package var time: Timestamp
    /// Milliseconds on a clock that never jumps. Only differences have a meaning.
    package var clock: Int64 = 0
    package var link: Link = .followed
    /// The speed that the receiver states.
    package var speed: Double?
    package let accuracy: Double
    /// The accuracy without the doubt that the fixes before this one have raised.
    package let plainAccuracy: Double
    /// The accuracy with a doubt that fades slowly. A standing receiver's error lasts longer than the signs of it.
    package let wander: Double
    /// Whether an anchor watch has the receiver inside its circle. Then it is standing, however fast it swings.
    package var isAtAnchor: Bool = false

    package init(_ fix: Fix, accuracy: Metres, plainAccuracy: Metres, wander: Metres) {
        point = Point(fix.coordinate)
        time = fix.time
        speed = fix.metresPerSecond
        self.accuracy = max(accuracy.value, Self.bestAccuracy)
        self.plainAccuracy = max(plainAccuracy.value, Self.bestAccuracy)
        self.wander = max(wander.value, Self.bestAccuracy)
    }

    /// How far this fix may lie from the place where the receiver stands: 15 m + 2 × the wander.
    package var scatter: Double { Self.reflection + 2 * wander }

    /// The same for a receiver that is known to move, whose doubt says nothing about a move away from a place.
    package var plainScatter: Double { Self.reflection + 2 * plainAccuracy }

    /// The shortest step that is not mostly noise: 2 × the accuracy, which is at least 10 m.
    var stride: Double { 2 * accuracy }

    /// Whether the receiver states a speed that is more than noise.
    package var statesMovement: Bool { (speed ?? 0) >= Pace.slowest }

    /// Whether the receiver states a speed, and it is only noise.
    var statesRest: Bool { speed != nil && !statesMovement }

    /// How far this fix and `other` may lie apart although the receiver has not moved.
    func scatter(with other: Sample) -> Double { scatter + 2 * other.wander }

    package func metres(to other: Sample) -> Double { point.metres(to: other.point) }

    package func seconds(since other: Sample) -> Double { Double(clock - other.clock) / 1000 }

    /// Sets `clock` by the receiver's times alone. That is all there is in a journal, and across a power cut.
    package mutating func setClock(after previous: Sample) {
        let step = time.milliseconds(since: previous.time)
        if step < -Self.longestCorrection { link = .rewound }
        clock = previous.clock + (step < 0 ? Self.usualEpoch : step)
    }

    /// A fix at the same place that shows the receiver at rest, `seconds` later. Negative seconds give an earlier one.
    func resting(after seconds: Double) -> Sample {
        let milliseconds = Int64(seconds.rounded()) * 1000
        var rest = self
        rest.clock += milliseconds
        if milliseconds != 0 { rest.time = time.advanced(by: .milliseconds(milliseconds)) }
        rest.speed = 0
        return rest
    }
}
