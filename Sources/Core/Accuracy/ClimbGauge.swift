import Geo

/// Measures the change of height that no hill explains. Reflections move the height even more than the position.
struct ClimbGauge {
    private var window: StepWindow = StepWindow()
    /// The last fix that was measured. It has a height.
    private var previous: Fix?
    /// The latest stated speed. Height and speed come in different sentences, which may have different rates.
    private var statedSpeed: Double?

    /// Takes each fix, and returns the unexplained climb in metres a second.
    mutating func rate(with fix: Fix) -> Double {
        if let speed = fix.metresPerSecond { statedSpeed = speed }
        let seconds = previous.map { fix.time.elapsed(since: $0.time).inSeconds } ?? 0
        if seconds < 0 || seconds > StepWindow.longestStep {
            window.clear()
            previous = nil
        }
        guard let height = fix.altitude else { return window.rate }
        if let before = previous, let heightBefore = before.altitude {
            guard seconds >= StepWindow.shortestStep else { return window.rate }
            let change = SIMD2((height - heightBefore).value, 0)
            window.add(StepWindow.Step(seconds: seconds, change: change), speed: speed(from: before, to: fix, seconds))
        }
        previous = fix
        return window.rate
    }

    /// Returns the stated speed, or that of the positions for a receiver that states none.
    private func speed(from before: Fix, to fix: Fix, _ seconds: Double) -> Double {
        if let statedSpeed, statedSpeed > 0 { return statedSpeed }
        return before.coordinate.distance(to: fix.coordinate).value / seconds
    }
}
