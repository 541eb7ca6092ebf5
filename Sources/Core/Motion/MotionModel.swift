import Geo

/// Decides whether the receiver stands or moves. Everything else that needs to know asks this.
///
/// It takes every fix of a live receiver, or the few that a journal has kept, and comes to the same halts. Its samples
/// should have passed a `WildFixFilter`.
package struct MotionModel: Equatable, Sendable {
    /// What one sample has shown. The parts happened in this order.
    package struct Change {
        /// The receiver had halted before this sample, unseen until now. This is that halt as it ended or now stands.
        var wait: Halt?
        /// How the receiver got here from the sample before.
        var passage: Passage = .direct
        /// The halt that the receiver has now proved to have left.
        package internal(set) var left: Halt?
        /// The receiver is moving, and has just dropped below `Pace.slowest`. A halt may be beginning.
        package internal(set) var cameToRest: Bool = false
        /// The receiver is standing, and this sample shows it at rest. Any earlier sign of leaving was false.
        package internal(set) var isAtRest: Bool = false
    }

    private enum State: Equatable {
        case unknown
        case standing(Halt, Departure)
        /// `Calm` is there while a halt may be beginning.
        case moving(Calm?)
    }

    /// The newest sample.
    package private(set) var last: Sample?
    private var state: State = .unknown
    private var speedometer: Speedometer = Speedometer()
    private var wasSlow: Bool = false
    private var settling: Settling = Settling()

    package init() {}

    /// The halt in progress, or nil while the receiver moves.
    package var halt: Halt? {
        if case .standing(let halt, _) = state { halt } else { nil }
    }

    package var isMoving: Bool {
        if case .moving = state { true } else { false }
    }

    /// Whether the receiver has stood for a while, so that a low speed that it states is noise.
    package var isKnownToStand: Bool { (halt?.seconds ?? 0) >= Halt.shortest && (last?.speed ?? 0) < Pace.running }

    /// The halt that a moving receiver may be beginning.
    var possibleHalt: Halt? {
        if case .moving(let calm?) = state { calm.halt } else { nil }
    }

    package mutating func take(_ sample: Sample) -> Change {
        var change = Change()
        let speed = speedometer.speed(at: sample)
        if let previous = last {
            change.passage = Passage(from: previous, at: halt?.place ?? previous.point, to: sample)
            cross(from: previous, to: sample, speed: speed, &change)
        } else {
            begin(at: sample, &change)
        }
        last = sample
        wasSlow = speed < Pace.slowest
        return change
    }

    private mutating func cross(from previous: Sample, to sample: Sample, speed: Double, _ change: inout Change) {
        let seconds = sample.seconds(since: previous)
        switch change.passage {
        case .direct: follow(sample, speed: speed, for: seconds, &change)
        case .straight:
            change.left = halt
            setOff(at: sample, &change)
        case .waitedAtStart(let travel):
            change.wait = wait(at: previous, for: seconds - travel)
            // The speed of the positions across a wait says nothing about the speed after it.
            let speedAfter = speedometer.isStated ? speed : previous.metres(to: sample) / max(travel, 1)
            let isStill = !speedometer.isStated && previous.metres(to: sample) < sample.stride
            follow(sample, speed: isStill ? 0 : speedAfter, for: travel, &change)
        case .leftEarlier:
            change.wait = wait(at: previous, for: seconds)
            change.left = halt
            setOff(at: sample, &change)
        case .waitedAtEnd(let travel):
            let newHalt = Halt(unseenFor: seconds - travel, before: sample, along: previous.metres(to: sample))
            var halt = self.halt ?? newHalt
            if halt.place.metres(to: sample.point) > max(Stay.radius, sample.scatter) {
                change.left = halt
                halt = newHalt
            }
            halt.add(sample)
            stand(halt, &change)
        case .unseen, .broken:
            change.wait = wait(at: previous, for: 0)
            change.left = halt
            begin(at: sample, &change)
        }
    }

    /// Starts with no knowledge of the past. Only a sound fix with a high speed shows at once that the receiver moves.
    private mutating func begin(at sample: Sample, _ change: inout Change) {
        let isTrack = sample.link != .search && sample.link != .leap
        let isSound = sample.scatter <= Stay.radius
        if (sample.speed ?? 0) >= Pace.cycling, isTrack, isSound, !sample.isAtAnchor {
            setOff(at: sample, &change)
        } else {
            stand(Halt(at: sample), &change)
        }
    }

    private mutating func setOff(at sample: Sample, _ change: inout Change) {
        settling = Settling(at: sample)
        state = .moving(sample.statesMovement ? nil : Calm(at: sample))
        change.cameToRest = sample.statesRest && change.passage != .direct
    }

    private mutating func stand(_ halt: Halt, _ change: inout Change) {
        state = .standing(halt, Departure())
        settling = Settling(at: halt.last)
        speedometer.trustAgain()
        change.isAtRest = true
    }

    /// Lets the receiver stand where it was at `previous`, for that much longer. Returns the halt.
    private mutating func wait(at previous: Sample, for seconds: Double) -> Halt {
        var halt = halt ?? possibleHalt ?? Halt(at: previous)
        halt.extend(until: previous.resting(after: seconds))
        state = .standing(halt, Departure())
        settling = Settling(at: halt.last)
        return halt
    }

    private mutating func follow(_ sample: Sample, speed: Double, for seconds: Double, _ change: inout Change) {
        let settledSince = settling.take(sample, for: seconds)
        let isSlow = speed < Pace.slowest
        switch state {
        case .unknown: begin(at: sample, &change)
        case .standing(var halt, var departure):
            let away = halt.place.metres(to: sample.point)
            if sample.isAtAnchor || settledSince != nil || isSlow && away <= sample.scatter {
                halt.add(sample)
                state = .standing(halt, Departure())
                change.isAtRest = true
            } else if departure.isProved(by: sample, away: away, speed: speed, for: seconds) {
                if sample.statesRest { speedometer.overrule() }
                change.left = halt
                setOff(at: sample, &change)
            } else {
                state = .standing(halt, departure)
            }
        case .moving(var calm):
            change.cameToRest = isSlow && !wasSlow
            // The speed of the positions is too noisy to end a calm, so without a stated speed only the distance does.
            let isCalm = isSlow || !speedometer.isStated
            if calm?.goesOn(with: sample, isSlow: isCalm, for: seconds) != true {
                if let calm, isSlow, calm.isOutrun(by: sample) { speedometer.overrule() }
                calm = isCalm ? Calm(at: sample) : nil
            }
            if let halt = calm?.halt, halt.seconds >= Halt.shortest {
                stand(halt, &change)
            } else if settledSince != nil || sample.isAtAnchor {
                var halt = Halt(at: settledSince ?? sample)
                halt.add(sample)
                stand(halt, &change)
            } else {
                state = .moving(calm)
            }
        }
    }
}
