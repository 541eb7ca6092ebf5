import Geo
import PinfixChecks
import PinfixControl
import PinfixLinux
import PinfixOptions
import PinfixRecords
import PinfixStatusView
import PinfixText

/// Words doctor's findings as text or JSON, and counts them for the summary and the exit status.
package struct DoctorReport {
    private let format: RecordFormat
    private let width: Int?
    private var findings: [Finding] = []

    /// `width` is that of the terminal. Without one, no line is wrapped.
    package init(format: RecordFormat, width: Int?) {
        self.format = format
        self.width = width
    }

    /// That of the first failure, or 0. Warnings do not count.
    package var exitStatus: ExitStatus { findings.compactMap { $0.exitStatus }.first ?? .done }

    /// Counts the finding, and returns its lines without the last line end.
    package mutating func add(_ finding: Finding, satellites: [Satellite], at time: Timestamp) -> String {
        findings.append(finding)
        switch format {
        case .text:
            return finding.lines(width: width, satellites: satellites).joined(separator: "\n")
        case .json:
            let records = [finding.record(at: time)] + satellites.map { Record($0, at: time) }
            return records.map { $0.line(.json) }.joined(separator: "\n")
        }
    }

    package func summary(at time: Timestamp) -> String {
        let failureCount = findings.filter { $0.isFailure }.count
        switch format {
        case .text:
            return failureCount == 0 ? "\nNothing failed." : "\nNot working. Fix the first FAIL, then run doctor again."
        case .json:
            var record = Record(time: time, event: "summary")
            record["failures"] = .integer(failureCount)
            record["warnings"] = .integer(findings.filter { $0.result == .warning }.count)
            return record.line(.json)
        }
    }
}

extension Finding {
    /// The columns in which the check's name and the message begin.
    private static let nameColumn: Int = 6
    private static let messageColumn: Int = 18
    private static let narrowestMessage: Int = 20

    /// The finding for people. Sentences are wrapped to `width`. Commands and settings are not, so they can be copied.
    func lines(width: Int?, satellites: [Satellite] = []) -> [String] {
        let paragraphs = [message, Self.strengths(of: satellites), remedy.map { "Remedy: " + $0 }]
        var body = paragraphs.compactMap { $0?.printable }
        if let width {
            let room = max(width - Self.messageColumn, Self.narrowestMessage)
            body = body.flatMap { $0.wrapped(to: room) }
        }
        body += (settings + commands).map { "  " + $0.printable }
        let verdict = isFailure ? "FAIL" : result.word
        let heading = verdict.padded(to: Self.nameColumn) + check.rawValue
        return body.enumerated().map { index, line in
            (index == 0 ? heading : "").padded(to: Self.messageColumn) + line
        }
    }

    /// Lists the satellites that are heard, strongest first, as in `G01:44* G02:41`. Returns nil if none is heard.
    private static func strengths(of satellites: [Satellite]) -> String? {
        let heard = satellites.filter { $0.strength > 0 }.sorted { $0.strength > $1.strength }
        guard !heard.isEmpty else { return nil }
        let entries = heard.map { satellite in
            let mark = satellite.isUsed ? "*" : ""
            return "\(satellite.label):\(String(satellite.strength))\(mark)"
        }
        return entries.joined(separator: " ") + " (dB-Hz, * used)"
    }
}
