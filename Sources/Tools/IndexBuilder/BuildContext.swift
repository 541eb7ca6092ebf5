import PinfixLinux

/// What the stages of one build share: its settings, its progress, and the first failure of the disk.
final class BuildContext {
    enum Stage: Int {
        case reading, selecting, locating, shaping, joining, writing

        /// The share of a build's time that each stage usually takes, in the order of the cases.
        static let shares: [Double] = [0.3, 0.13, 0.24, 0.15, 0.03, 0.15]
    }

    /// Progress is reported, and the disk is checked, once in this many steps.
    private static let stepsPerReport: Int = 1024

    let build: IndexBuild
    private let report: (Double) -> Void
    private(set) var diskFailure: Failure?
    @exclusivity(unchecked) private var stage: Stage = .reading
    /// The number of steps so far in the current stage.
    @exclusivity(unchecked) private var steps: Int = 0

    init(_ build: IndexBuild, report: @escaping (Double) -> Void) {
        self.build = build
        self.report = report
    }

    /// Does `work` unless the disk has already failed.
    ///
    /// A failure is kept until the next `checkDisk()` throws it, so that the inner loops need not throw.
    func attempt(_ work: () throws(Failure) -> Void) {
        guard diskFailure == nil else { return }
        do { try work() } catch { diskFailure = error }
    }

    func checkDisk() throws(Failure) { if let diskFailure { throw diskFailure } }

    /// Makes a scratch file in the output's folder, because /tmp is often held in memory.
    func makeScratchFile() throws(Failure) -> File {
        try File(scratchIn: Files.folder(of: build.output), name: build.output)
    }

    /// Counts one step of a stage that has `total` steps.
    @inline(__always) func step(_ stage: Stage, of total: Int) throws(Failure) {
        try step(stage) { Double(steps) / Double(max(total, 1)) }
    }

    /// Counts one step of a stage. `share` returns how much of that stage is done, from 0 to 1.
    @inline(__always) func step(_ current: Stage, share: () -> Double) throws(Failure) {
        if current != stage {
            stage = current
            steps = 0
        }
        if steps.isMultiple(of: Self.stepsPerReport) {
            try checkDisk()
            let earlierStages = Stage.shares[..<stage.rawValue].reduce(0, +)
            report(earlierStages + Stage.shares[stage.rawValue] * min(share(), 1))
        }
        steps += 1
    }
}
