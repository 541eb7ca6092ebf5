import Geo

/// Measures the change of height that no hill explains. Reflections move the height even more than the position.
struct ClimbGauge {
    /// In seconds. Reflections swing the height up and down. A height that goes one way for this long really changes.
    private static let proofOfRealClimb: Double = 40

    private var window: StepWindow = StepWindow()
    /// The last fix that was measured. It has a height.
    private var previous: Fix?
    /// The latest stated speed. Height and speed come in different sentences, which may have different rates.
    private var statedSpeed: Double?
    /// The last change of height in metres, and for how many seconds each change has gone the same way.
    private var run: (change: Double, seconds: Double) = (0, 0)

    /// Takes each fix, and returns the unexplained climb of about the last 10 s.
    mutating func unexplained(with fix: Fix) -> Metres {
        if let speed = fix.metresPerSecond { statedSpeed = speed }
        let seconds = previous.map { fix.time.elapsed(since: $0.time).inSeconds } ?? 0
        if seconds <= 0 || seconds > StepWindow.longestStep {
            window.clear()
            previous = nil
        }
        guard let height = fix.altitude else { return window.unexplained }
        if let before = previous, let heightBefore = before.altitude {
            guard seconds >= StepWindow.shortestStep else { return window.unexplained }
            let change = (height - heightBefore).value
            run = (change, change * run.change > 0 ? run.seconds + seconds : 0)
            let step = StepWindow.Step(seconds: seconds, change: SIMD2(change, 0))
            window.add(step, speed: speed(from: before, to: fix, seconds))
            if run.seconds >= Self.proofOfRealClimb { window.clear() }
        }
        previous = fix
        return window.unexplained
    }

    /// Returns the stated speed, or that of the positions for a receiver that states none.
    private func speed(from before: Fix, to fix: Fix, _ seconds: Double) -> Double {
        if let statedSpeed, statedSpeed > 0 { return statedSpeed }
        return before.coordinate.distance(to: fix.coordinate).value / seconds
    }
}
