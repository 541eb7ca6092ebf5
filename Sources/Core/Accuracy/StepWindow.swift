import Geo
import Glibc

/// The steps that a receiver made in about the last 10 s, and how much of them is unexplained.
struct StepWindow {
    struct Step {
        var seconds: Double
        /// The unexplained change of place in metres, as east and north. A change of height uses only the first.
        var change: SIMD2<Double> = .zero
        /// So many metres of the change are explained after all, in whichever direction it goes.
        var allowance: Double = 0
    }

    /// In seconds. Fixes that come faster are skipped, so that every rate of fixes is judged alike.
    static let shortestStep: Double = 0.9
    /// In seconds. After a longer gap, the steps before it say nothing about the fixes after it.
    static let longestStep: Double = 12
    /// In seconds. It is a little over 10, so that ten slightly uneven steps fit.
    private static let fullSpan: Double = 10.5
    /// In metres a second. Even a good receiver's position and height creep this fast.
    private static let noise: Double = 0.1
    /// This share of the distance travelled is allowed, for hills and for a stated speed that lags.
    private static let shareOfTravel: Double = 0.1
    /// In metres a second. A step counts for no more, so that a leap of many kilometres does not leave an hour of
    /// doubt.
    private static let fastestChange: Double = 50

    /// The sum of the steps' changes, less their allowances.
    private(set) var unexplained: Metres = Metres(0)
    private var steps: [Step] = []

    init() { steps.reserveCapacity(Int(Self.fullSpan / Self.shortestStep) + 2) }

    mutating func clear() {
        steps.removeAll(keepingCapacity: true)
        unexplained = Metres(0)
    }

    /// Adds a step during which the receiver travelled at `speed`, in metres a second.
    mutating func add(_ measured: Step, speed: Double) {
        var step = measured
        step.allowance += (Self.noise + Self.shareOfTravel * speed) * step.seconds
        let limit = step.allowance + Self.fastestChange * step.seconds
        if step.change.length > limit { step.change *= limit / step.change.length }
        steps.append(step)
        while steps.count > 1, total.seconds > Self.fullSpan { steps.removeFirst() }

        let total = total
        unexplained = Metres(max(total.change.length - total.allowance, 0))
    }

    private var total: Step {
        var total = Step(seconds: 0)
        for step in steps {
            total.seconds += step.seconds
            total.change += step.change
            total.allowance += step.allowance
        }
        return total
    }
}

extension SIMD2<Double> {
    var length: Double { hypot(x, y) }

    /// Creates the east and north parts of `length` in a direction.
    init(length: Double, towards direction: Degrees) {
        self.init(length * sin(direction.radians), length * cos(direction.radians))
    }
}
