import Geo
import Glibc
import PinfixBoards
import PinfixEngine
import PinfixLinux
import PinfixLocation
import PinfixReceiver
import PinfixSettings

/// The port, the rights to it, the baud rate, the sentences and the satellites.
struct ReceiverCheck {
    let settings: Settings
    let board: Board?
    let survey: PortSurvey
    /// Whether the service does the listening.
    var asksService: Bool
    /// The port that was named on the command line, with its links followed.
    let namedPort: String?
    /// Nil for a serial port.
    let stream: StreamCheck?
    /// Whether the source must be within the installed unit's reach, as well as doctor's.
    let isForUnit: Bool

    func run() throws(Failure) -> (findings: [Finding], fix: Fix?) {
        if let log = settings.receiver.replay {
            let readable = Finding(
                .port, .warning, "No receiver is used: the saved log \(log) is replayed instead.",
                remedy: "Remove the 'replay' setting to use one.")
            // Opening a FIFO would wait for its writer.
            let isReadable = log == "-" || access(log, R_OK) == 0
            return (completed([isReadable ? readable : Finding(.port, Errno.last.reading(log))]), nil)
        }
        let obstacles = survey.ports.map(survey.obstacle)
        let free = zip(survey.ports, obstacles).filter { $0.1 == nil }.map { $0.0 }
        let blocked = obstacles.compactMap { $0 }
        if free.isEmpty, !blocked.isEmpty { return (completed(blocked), nil) }
        var wanted = settings.receiver
        if !blocked.isEmpty, free.count == 1 { wanted.device = free.first }
        let observation = try observe(wanted)
        if asksService, let namedPort, observation.port.map({ Files.resolved($0) ?? $0 }) != namedPort {
            var direct = self
            direct.asksService = false
            return try direct.run()
        }
        // Trouble on another port matters only if the receiver may be there.
        var findings = observation.link == nil ? blocked : []
        if isForUnit, namedPort == nil, let missing = stream?.missingDropIn {
            // The sandbox hides a pipe behind errors that mislead. A service that gets through needs no advice.
            if asksService, observation.diagnosis?.preventsListening == true { return (completed([missing]), nil) }
            if !asksService { findings.append(missing) }
        }
        if let diagnosis = observation.diagnosis, diagnosis.preventsListening || diagnosis.isAboutOpening {
            if !survey.ports.contains(where: { $0 == diagnosis.port && !free.contains($0) }) {
                findings.append(
                    stream?.finding(for: diagnosis, isService: asksService)
                        ?? survey.finding(for: diagnosis, isService: asksService))
            }
            return (completed(findings), nil)
        }
        if let port = observation.port { findings += opened(port) }
        findings += try wrongBaud(in: observation) ?? observation.findings(on: board, uere: settings.locator.uere)
        return (completed(findings, diagnosis: observation.diagnosis), observation.fix)
    }

    private func observe(_ wanted: ReceiverSettings) throws(Failure) -> Observation {
        let timer = ListeningTimer(
            at: KernelClock().now, detectsBaud: wanted.baud == nil,
            grace: settings.panel.switchesPower ? .seconds(4) : .zero)
        if asksService { return try Observation(askingServiceOn: settings.socket, timer: timer) }
        return try Observation(listeningTo: wanted.makeSource(headerUART: board?.uart), timer: timer)
    }

    private func opened(_ port: String) -> [Finding] {
        let alias = Files.resolved(port).flatMap { $0 == port ? nil : " (\($0))" } ?? ""
        var findings = [Finding(.port, .passed, "\(port)\(alias).")] + survey.warnings(on: port)
        let who = asksService ? "The service" : Rights(port: port).user
        findings.append(Finding(.rights, .passed, "\(who) may read it."))
        if let warning = Rights.ofSudoUser(to: port) { findings.append(warning) }
        return findings
    }

    /// If the rate that was set gives noise, another may give NMEA.
    private func wrongBaud(in observation: Observation) throws(Failure) -> [Finding]? {
        guard !asksService, case .noise(let port, let baud?)? = observation.diagnosis else { return nil }
        var detecting = settings.receiver
        detecting.device = port
        detecting.baud = nil
        let second = try observe(detecting)
        var findings = second.findings(on: board, uere: settings.locator.uere)
        guard let found = second.link?.baud, second.diagnosis == nil, found != baud else { return findings }
        findings[0] = Finding(
            .baud, .failed(.settings), "The receiver talks at \(String(found)) baud, but 'baud' is \(String(baud)).",
            remedy: "Set 'baud = \(String(found))', or 'baud = auto'.")
        return findings
    }

    /// Says which checks could not be made.
    private func completed(_ findings: [Finding], diagnosis: Diagnosis? = nil) -> [Finding] {
        let all = [Finding.Check.port, .rights, .baud, .sentences, .satellites].flatMap { check -> [Finding] in
            let made = findings.filter { $0.check == check }
            return made.isEmpty ? [Finding(check, .skipped, "Not checked.")] : made
        }
        return stream?.reworded(all, diagnosis: diagnosis) ?? all
    }
}

extension Diagnosis {
    /// The service listens on in spite of these, but something has not been opened.
    fileprivate var isAboutOpening: Bool {
        guard case .link(_, let fault) = self else { return false }
        return [.connecting, .startPortMissing, .startPortBusy, .startPortForbidden].contains(fault)
    }
}
