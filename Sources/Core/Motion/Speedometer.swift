/// Gives each sample a speed, in metres a second, also where the receiver states none or a false one.
struct Speedometer: Equatable {
    /// In seconds. Some receivers state their speed in only some epochs, and it holds for this long.
    private static let memory: Double = 2
    /// In seconds. Over a shorter time, the speed of the positions is mostly their noise.
    private static let shortestBaseline: Double = 1

    private var lastStated: Sample?
    private var baseline: Sample?
    private var speedOfPositions: Double = 0
    /// Set while the positions have shown a stated speed near zero to be false.
    private var isOverruled: Bool = false

    /// Whether the newest speed is the receiver's own. If not, it is that of the positions, and noisy.
    private(set) var isStated: Bool = false

    mutating func speed(at sample: Sample) -> Double {
        if let start = baseline {
            let seconds = sample.seconds(since: start)
            if seconds >= Self.shortestBaseline {
                speedOfPositions = start.metres(to: sample) / seconds
                baseline = sample
            }
        } else {
            baseline = sample
        }
        if sample.speed != nil { lastStated = sample }
        if sample.statesMovement { isOverruled = false }
        isStated = false
        guard !isOverruled, let lastStated, sample.seconds(since: lastStated) <= Self.memory else {
            return speedOfPositions
        }
        isStated = true
        return lastStated.speed ?? 0
    }

    /// Uses the speed of the positions, until the receiver states that it moves or `trustAgain` is called.
    mutating func overrule() { isOverruled = true }

    mutating func trustAgain() { isOverruled = false }
}
