import Geo

/// Measures slip: the change of position that the stated speed and course do not explain.
///
/// A receiver takes its velocity from Doppler shifts and its position from ranges, so each is a check on the other.
struct SlipGauge {
    /// In seconds. In a longer step the receiver may have turned, or stopped and gone on, without stating it.
    private static let longestJudgedStep: Double = 3
    /// A step that is this many times as long as the one before may be a step of the receiver's clock.
    private static let unevenStep: Double = 1.5

    private var window: StepWindow = StepWindow()
    /// The last fix that was measured. It states a speed.
    private var previous: Fix?
    private var lastStepSeconds: Double = .infinity

    mutating func restart() {
        window.clear()
        previous = nil
    }

    /// Takes each fix, and returns the slip of about the last 10 s.
    mutating func unexplained(with fix: Fix) -> Metres {
        let seconds = previous.map { fix.time.elapsed(since: $0.time).inSeconds } ?? 0
        if seconds <= 0 || seconds > StepWindow.longestStep { restart() }
        guard let speed = fix.metresPerSecond else { return window.unexplained }
        if let before = previous, let speedBefore = before.metresPerSecond {
            guard seconds >= StepWindow.shortestStep else { return window.unexplained }
            let meanSpeed = (speed + speedBefore) / 2
            // Some receivers state exactly 0 while they move, so that speed explains everything.
            let hasSpeeds = speed > 0 && speedBefore > 0
            let isEven = seconds <= min(lastStepSeconds * Self.unevenStep, Self.longestJudgedStep)
            var step = StepWindow.Step(seconds: seconds)
            if hasSpeeds, isEven {
                step.change = SIMD2(
                    length: before.coordinate.distance(to: fix.coordinate).value,
                    towards: before.coordinate.bearing(to: fix.coordinate))
                Self.explain(&step, speed: speedBefore, course: before.course)
                Self.explain(&step, speed: speed, course: fix.course)
            }
            window.add(step, speed: meanSpeed)
            lastStepSeconds = seconds
        }
        previous = fix
        return window.unexplained
    }

    /// Takes away what one end's velocity explains in half of the step. A speed with no course may go in any direction.
    private static func explain(_ step: inout StepWindow.Step, speed: Double, course: Degrees?) {
        let distance = speed * step.seconds / 2
        if let course {
            step.change -= SIMD2(length: distance, towards: course)
        } else {
            step.allowance += distance
        }
    }
}
