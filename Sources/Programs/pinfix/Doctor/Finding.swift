import Geo
import PinfixControl
import PinfixLinux
import PinfixOptions
import PinfixRecords
import PinfixStatusView
import PinfixText

/// One thing that doctor found, with what to do about it.
struct Finding: Equatable, Sendable {
    enum Check: String, Sendable {
        case board, settings, service, port, rights, baud, sentences, satellites, gpio, led, button, index, journal
        case modem, chrony, gpsd, hook
    }

    enum Result: Equatable, Sendable {
        case passed, warning, skipped
        case failed(ExitStatus)
    }

    var check: Check
    var result: Result
    var message: String
    var remedy: String?
    /// Shell commands that carry the remedy out.
    var commands: [String]
    /// Lines for the settings file that do so.
    var settings: [String] = []
    var satellites: [Satellite] = []

    init(_ check: Check, _ result: Result, _ message: String, remedy: String? = nil, run commands: [String] = []) {
        self.check = check
        self.result = result
        self.message = message
        self.remedy = remedy
        self.commands = commands
    }

    init(_ check: Check, _ failure: Failure) {
        self.init(check, .failed(failure.status), failure.cause, remedy: failure.remedy)
    }

    var failure: ExitStatus? { if case .failed(let status) = result { status } else { nil } }

    var asWarning: Finding {
        var finding = self
        finding.result = .warning
        return finding
    }

    /// For people. Prose is wrapped to `width`; a command stays on one line, to be copied.
    func lines(width: Int?) -> [String] {
        let margin = 18
        var prose = [message]
        let heard = satellites.filter { $0.strength > 0 }.sorted { $0.strength > $1.strength }
        if !heard.isEmpty {
            let list = heard.map { "\($0.label):\(String($0.strength))\($0.isUsed ? "*" : "")" }
            prose.append(list.joined(separator: " ") + " (dB-Hz, * used)")
        }
        if let remedy { prose.append("Remedy: " + remedy) }
        var body = prose.map { $0.printable }
        if let width { body = body.flatMap { $0.wrapped(to: max(width - margin, 20)) } }
        body += (settings + commands).map { "  " + $0.printable }
        let head = (failure == nil ? word : "FAIL").padded(to: 6) + check.rawValue
        return body.enumerated().map { ($0.offset == 0 ? head : "").padded(to: margin) + $0.element }
    }

    /// For programs: a `check` record, then a `satellite` record for each in view.
    func records(at time: Timestamp) -> [Record] {
        var record = Record(time: time, event: "check")
        record["check"] = .word(check.rawValue)
        record["result"] = .word(word)
        record["message"] = .text(message)
        record["remedy"] = .nonEmpty(remedy)
        record["command"] = .nonEmpty(commands.joined(separator: " && "))
        record["settings"] = .nonEmpty(settings.joined(separator: "\n"))
        return [record] + satellites.map { Record($0, at: time) }
    }

    private var word: String {
        switch result {
        case .passed: "ok"
        case .warning: "warn"
        case .skipped: "skip"
        case .failed: "fail"
        }
    }
}
