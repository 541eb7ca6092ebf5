import Geo
import Glibc
import PinfixBoards
import PinfixChecks
import PinfixLinux
import PinfixLocation
import PinfixReceiver
import PinfixSettings
import PinfixSetup

/// Checks the receiver: its port, the rights to that port, the baud rate, the sentences and the satellites.
struct ReceiverCheck {
    struct Outcome {
        /// At least one for each of the five checks.
        var findings: [Finding]
        var satellites: [Satellite] = []
        var fix: Fix?

        /// Whether the receiver's data was good enough for the satellites to be judged.
        var isHeard: Bool { findings.contains { $0.check == .satellites && $0.result != .skipped } }

        var hasFix: Bool { fix != nil || findings.contains { $0.check == .satellites && $0.result == .passed } }
    }

    private static let checks: [Finding.Check] = [.port, .rights, .baud, .sentences, .satellites]
    /// How long a port may take to appear after `power-line` has switched the receiver on.
    private static let powerUpTime: Duration = .seconds(4)

    private let settings: Settings
    private let board: Board?
    /// The port that `--device` names, with its links followed.
    private let namedPort: String?
    private let survey: PortSurvey
    /// Nil for a serial port.
    private let stream: StreamCheck?

    init(settings: Settings, board: Board?, tree: Tree, namedPort: String?) {
        self.settings = settings
        self.board = board
        self.namedPort = namedPort
        survey = PortSurvey(
            device: settings.receiver.device, board: board, boot: try? BootFiles(in: tree, board: board))
        stream = StreamCheck(Source(settings.receiver, in: tree))
    }

    func run(listener: Listener) throws(Failure) -> Outcome {
        if let log = settings.receiver.replay { return Outcome(findings: completed([replaying(log)])) }

        var freePorts: [String] = []
        var blocked: [(port: String, finding: Finding)] = []
        for port in survey.ports {
            if let obstacle = survey.obstacle(on: port) {
                blocked.append((port, obstacle))
            } else {
                freePorts.append(port)
            }
        }
        let obstacles = blocked.map { $0.finding }
        if freePorts.isEmpty, !blocked.isEmpty { return Outcome(findings: completed(obstacles)) }

        var wanted = settings.receiver
        // Name the one free port, so that the search for a receiver leaves the blocked ones alone.
        if !blocked.isEmpty, freePorts.count == 1 { wanted.device = freePorts.first }
        var observation = try observe(wanted, listener: listener)
        if listener == .service, let namedPort, observation.port.map({ Files.resolved($0) ?? $0 }) != namedPort {
            return try run(listener: .doctor)
        }

        // Once a receiver has been found, the other ports do not matter.
        var findings = observation.link == nil ? obstacles : []
        if let diagnosis = observation.diagnosis, diagnosis.isAboutOpening {
            let isExplained = blocked.contains { $0.port == diagnosis.port }
            if !isExplained {
                let streamFinding = stream?.finding(for: diagnosis, listener: listener)
                findings.append(streamFinding ?? survey.finding(for: diagnosis, listener: listener))
            }
            return Outcome(findings: completed(findings))
        }
        if let port = observation.port { findings += opened(port, by: listener) }

        var wrongBaud: Finding?
        if listener == .doctor, case .noise(let port, let baud?)? = observation.diagnosis {
            // The baud rate in the settings gives noise, so listen again and try every rate.
            wanted.device = port
            wanted.baud = nil
            observation = try observe(wanted, listener: .doctor)
            wrongBaud = Self.wrongBaud(baud, foundIn: observation)
        }
        findings += observation.findings(on: board, uere: settings.locator.uere).map { finding in
            finding.check == .baud ? wrongBaud ?? finding : finding
        }
        var outcome = Outcome(findings: completed(findings, diagnosis: observation.diagnosis), fix: observation.fix)
        if outcome.isHeard { outcome.satellites = observation.satellites }
        return outcome
    }

    private func replaying(_ log: String) -> Finding {
        // The log is not opened, because opening a FIFO would wait for its writer.
        guard log == "-" || access(log, R_OK) == 0 else { return Finding(.port, Errno.last.reading(log)) }
        return Finding(
            .port, .warning, "No receiver is used: the saved log \(log) is replayed instead.",
            remedy: "Remove the 'replay' setting to use a receiver.")
    }

    private func observe(_ wanted: ReceiverSettings, listener: Listener) throws(Failure) -> Observation {
        let grace = settings.panel.switchesPower ? Self.powerUpTime : .zero
        let timer = ListeningTimer(at: KernelClock().now, detectsBaud: wanted.baud == nil, grace: grace)
        switch listener {
        case .service: return try Observation(askingServiceOn: settings.socket, timer: timer)
        case .doctor: return try Observation(listeningTo: wanted.makeSource(headerUART: board?.uart), timer: timer)
        }
    }

    private func opened(_ port: String, by listener: Listener) -> [Finding] {
        var name = port
        if let device = Files.resolved(port), device != port { name += " (\(device))" }
        var findings = [Finding(.port, .passed, name + ".")] + survey.warnings(on: port)
        let reader = listener == .service ? "The service" : Rights.Login.current.user
        findings.append(Finding(.rights, .passed, "\(reader) may read it."))
        if let warning = Rights(port: port).warningForSudoUser { findings.append(warning) }
        return findings
    }

    /// The failure to report if the receiver was understood at another rate than `setBaud`.
    private static func wrongBaud(_ setBaud: Int, foundIn observation: Observation) -> Finding? {
        guard observation.diagnosis == nil, let found = observation.link?.baud, found != setBaud else { return nil }
        return Finding(
            .baud, .failed(.settings), "The receiver talks at \(String(found)) baud, but 'baud' is \(String(setBaud)).",
            remedy: "Set 'baud = \(String(found))', or 'baud = auto'.")
    }

    /// Sorts the findings by check, and adds a skipped one for each check that could not be made.
    private func completed(_ findings: [Finding], diagnosis: Diagnosis? = nil) -> [Finding] {
        let all = Self.checks.flatMap { check in
            let made = findings.filter { $0.check == check }
            return made.isEmpty ? [Finding(check, .skipped, "Not checked.")] : made
        }
        guard let stream else { return all }
        return all.map { stream.reworded($0, diagnosis: diagnosis) }
    }
}

extension Diagnosis {
    /// Whether something could not be opened: the source itself, or the port that takes a modem's start commands.
    fileprivate var isAboutOpening: Bool {
        if preventsListening { return true }
        guard case .link(_, let fault) = self else { return false }
        return [.connecting, .startPortMissing, .startPortBusy, .startPortForbidden].contains(fault)
    }
}
