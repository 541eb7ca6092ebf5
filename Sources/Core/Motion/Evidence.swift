import Geo

/// The evidence that a standing receiver has left, gathered since it was last at rest.
struct Departure: Equatable {
    /// The speeds must add up to this many metres while the fixes are away. That takes a walker 7 s, which outlasts
    /// a burst of reflections, and a car 1 s.
    private static let proofMetres: Double = 10
    /// In seconds. It is how long fixes must be far away, if the speed does not bear them out.
    private static let proofSeconds: Double = 8
    /// The speeds must account for this share of the way. A fix that drifts does so without the speed to match.
    private static let explainedShare: Double = 0.7
    /// Beyond this many metres, and this many times the accuracy, the receiver has left whatever its speed says.
    private static let farMetres: Double = 150
    private static let farAccuracies: Double = 4

    /// The metres that the speeds add up to.
    private var travelled: Double = 0
    /// The part of `travelled` since the fixes were last near the place, or slow.
    private var travelledAway: Double = 0
    /// For how many seconds on end the fixes have been far away.
    private var secondsFar: Double = 0
    private var lastSpeed: Double = 0

    /// Takes a sample that lies `away` metres from the halt's place, and came `seconds` after the one before.
    mutating func isProved(by sample: Sample, away: Double, speed: Double, for seconds: Double) -> Bool {
        let isAway = speed >= Pace.slowest && away > Self.leastDistance(for: sample)
        let isFar = away > max(Self.farMetres, Self.farAccuracies * sample.accuracy)
        travelled += speed * seconds
        // A jump gives the positions a high speed for one step. So without a stated speed, two steps must show it.
        let mayBeJump = !sample.statesMovement && seconds < Self.proofSeconds
        travelledAway = isAway ? travelledAway + (mayBeJump ? min(speed, lastSpeed) : speed) * seconds : 0
        lastSpeed = speed
        secondsFar = isFar ? secondsFar + seconds : 0
        let isExplained = travelled >= Self.explainedShare * away
        return isExplained && travelledAway >= Self.proofMetres || secondsFar >= Self.proofSeconds
    }

    /// From `Pace.cycling` the stated speed is good evidence itself, so the distance has less to prove.
    private static func leastDistance(for sample: Sample) -> Double {
        (sample.speed ?? 0) >= Pace.cycling ? 2 * sample.plainAccuracy : sample.scatter
    }
}

/// The evidence that a moving receiver has halted: it is slow for most of the time, and stays within one stride.
struct Calm: Equatable {
    private(set) var halt: Halt
    /// The seconds below `Pace.slowest`, less those above it. The first sample counts for one.
    private var balance: Double = 1

    init(at sample: Sample) { halt = Halt(at: sample) }

    /// Takes the next sample. Returns false if it shows that the receiver is still moving.
    mutating func goesOn(with sample: Sample, isSlow: Bool, for seconds: Double) -> Bool {
        balance += isSlow ? seconds : -seconds
        guard balance >= 0, halt.first.metres(to: sample) <= sample.stride else { return false }
        if isSlow { halt.add(sample) }
        return true
    }

    /// Whether the positions have gone on, at more than a slow walk, since the receiver said that it was at rest.
    func isOutrun(by sample: Sample) -> Bool {
        let metres = halt.first.metres(to: sample)
        return metres > max(sample.stride, Pace.walking * sample.seconds(since: halt.first))
    }
}

/// The evidence that a receiver stands although it states a speed: its fixes stay within their scatter of one spot.
struct Settling: Equatable {
    /// In seconds.
    private static let proof: Double = 120
    /// A receiver that has got as far as this share of what its speeds add up to has kept to one direction.
    private static let straightShare: Double = 0.8

    /// The sample within whose scatter all later ones lie.
    private var spot: Sample?
    /// The metres that the stated speeds add up to since `spot`.
    private var travelled: Double = 0

    init(at spot: Sample? = nil) { self.spot = spot }

    /// Each time that the receiver has stayed at one spot for `proof`, returns the sample since which it has.
    mutating func take(_ sample: Sample, for seconds: Double) -> Sample? {
        let speed = sample.speed ?? 0
        guard let since = spot, speed < Pace.cycling, since.metres(to: sample) <= sample.scatter else {
            self = Settling(at: sample)
            return nil
        }
        travelled += speed * seconds
        let elapsed = sample.seconds(since: since)
        guard elapsed >= Self.proof else { return nil }
        // In a poor signal the scatter is so wide that a slow walk stays within it. Noise does not go so straight.
        let isCreeping =
            travelled >= Pace.slowest * elapsed && since.metres(to: sample) >= Self.straightShare * travelled
        self = Settling(at: sample)
        return isCreeping ? nil : since
    }
}
