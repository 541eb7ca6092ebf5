import PinfixLocation
import PinfixRecords

/// The warnings that the journal's writer adds by itself. Each is written once, and again only after it was cleared.
struct WriterWarnings {
    private var unwritten: [Problem] = []
    private var written: Set<Problem.Code> = []

    mutating func raise(_ problem: Problem) {
        guard !written.contains(problem.code) else { return }
        clear(problem.code)
        unwritten.append(problem)
    }

    mutating func clear(_ code: Problem.Code) {
        unwritten.removeAll { $0.code == code }
        written.remove(code)
    }

    /// The warnings to write with `lines`. They go first, so that the journal's last line still shows the present
    /// state.
    func entries(before lines: PendingLines, format: RecordFormat) -> [PendingLines.Entry] {
        guard let first = lines.entries.first else { return [] }
        var problems = unwritten
        if lines.dropped > 0 {
            let loss = "\(String(lines.dropped)) records were dropped while the journal could not be written."
            problems.insert(Problem(.dropped, "\(loss) Keep more of its disk free.", count: lines.dropped), at: 0)
        }
        var warnings = PendingLines()
        for problem in problems { warnings.append(Record(first.simultaneousEvent(.warning(problem))), format: format) }
        return warnings.entries
    }

    mutating func markWritten() {
        for problem in unwritten { written.insert(problem.code) }
        unwritten = []
    }
}
