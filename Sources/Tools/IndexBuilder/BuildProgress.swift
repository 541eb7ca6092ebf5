import PinfixLinux

/// Counts a build's steps, tells how far it has come, and ends it once the disk has failed.
final class BuildProgress {
    enum Stage: Int {
        case reading, selecting, locating, shaping, joining, writing

        /// Each stage's usual share of the time.
        static let shares: [Double] = [0.3, 0.13, 0.24, 0.15, 0.03, 0.15]
    }

    private let scratch: Scratch
    private let output: String
    private let report: (Double) -> Void
    @exclusivity(unchecked) private var stage: Stage = .reading
    @exclusivity(unchecked) private var steps: Int = 0

    init(scratch: Scratch, output: String, report: @escaping (Double) -> Void) {
        self.scratch = scratch
        self.output = output
        self.report = report
    }

    @inline(__always) func step(_ stage: Stage, of total: Int) throws(Failure) {
        try step(stage) { Double(steps) / Double(max(total, 1)) }
    }

    @inline(__always) func step(_ current: Stage, share: () -> Double) throws(Failure) {
        if current != stage {
            stage = current
            steps = 0
        }
        if steps & 1023 == 0 {
            try checkDisk()
            report(Stage.shares[..<stage.rawValue].reduce(0, +) + Stage.shares[stage.rawValue] * min(share(), 1))
        }
        steps &+= 1
    }

    func checkDisk() throws(Failure) { if let error = scratch.error { throw error.writing(output) } }
}
