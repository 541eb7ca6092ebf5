import Glibc
import PinfixBoards
import PinfixEngine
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
        if isForUnit, !asksService, namedPort == nil, let missing = stream?.missingDropIn { findings.append(missing) }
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

extension Observation {
    /// A receiver locks on to signals from about this strength, in dB-Hz. Under open sky the best are over 40.
    private static let usableStrength: Int = 30
    static let checksumRemedy: String =
        "Check the ground wire, shorten the cable, and see that nothing else reads the port."

    /// The baud rate, sentences and satellites of a port that could be opened.
    func findings(on board: Board?, uere: Metres) -> [Finding] {
        guard let link, diagnosis == nil else { return [streamFailure(on: board)] }
        let findings = (link.baud.map { [Finding(.baud, .passed, "\(String($0)) baud.")] } ?? []) + [sentences]
        guard sentences.failure == nil else { return findings }
        var sky = sky(uere: uere)
        sky.satellites = satellites
        return findings + [sky]
    }

    private func streamFailure(on board: Board?) -> Finding {
        switch diagnosis {
        case .silent(let port)?:
            let isHeader = PortFinder(headerUART: board?.uart).header.flatMap(Files.resolved) == Files.resolved(port)
            let pins = (isHeader ? board?.uartPins : nil).map { " This board has \($0)." } ?? ""
            return Finding(
                .sentences, .failed(.unavailable), "\(port) is silent: nothing came in 5 s.",
                remedy: "The usual cause is swapped wires: the receiver's TX must go to the board's RX.\(pins) "
                    + "Then check the receiver's power and ground.")
        case .binary(let port)?:
            return Finding(
                .sentences, .failed(.badData), "\(port) sends u-blox binary (UBX) and no NMEA, as gpsd leaves it.",
                remedy: "Stop gpsd, then cut the receiver's power for a moment. If a battery keeps its settings, "
                    + "switch it back to NMEA with gpsd's own tool.",
                run: ["sudo gpsctl -f -n \(port.shellWord)"])
        case let diagnosis?:
            if case .noise = diagnosis { return Finding(.baud, diagnosis.failure) }
            return Finding(.sentences, diagnosis.failure)
        case nil:
            let fallback = "The service hears no receiver. Stop the service, then run pinfix doctor again."
            return Finding(.sentences, Failure(.unavailable, fallback))
        }
    }

    private var sentences: Finding {
        if let refusal { return Finding(.sentences, .failed(.badData), refusal.finding, remedy: refusal.remedy) }
        if let earlierRefusal {
            return Finding(
                .sentences, .warning, "The service last reported: \(earlierRefusal)",
                remedy: "Once that is mended, run 'pinfix start'.")
        }
        guard let counts else {
            return Finding(.sentences, .passed, isFromService ? "The service receives NMEA." : "NMEA arrives.")
        }
        let message =
            "\(String(counts.sentences)) good NMEA sentences, \(String(counts.badChecksums)) with a wrong checksum."
        if counts.epochs == 0, counts.skipped == counts.sentences {
            return Finding(
                .sentences, .failed(.badData), "The port gives NMEA, but none of it is about a position.",
                remedy: "Check that it is the GPS receiver, and switch its RMC and GGA sentences on.")
        }
        // Joining a stream, or finding its speed, can spoil a sentence or two.
        guard counts.badChecksums > max(2, counts.sentences / 20) else { return Finding(.sentences, .passed, message) }
        return Finding(.sentences, .warning, message, remedy: Self.checksumRemedy)
    }

    private func sky(uere: Metres) -> Finding {
        let strongCount = heard.filter { $0.strength >= Self.usableStrength }.count
        let tally = "\(String(heard.count)) heard of \(String(satellites.count)) in view"
        let accuracy = fix?.accuracy(uere: uere).map { " to \($0.value.spelled(decimals: 1)) m" } ?? ""
        let moreSky = "Give the antenna more open sky, away from the board. Aim it with 'pinfix status --watch'."
        if hasFix {
            guard !satellites.isEmpty else {
                return Finding(.satellites, .passed, "A fix\(accuracy). The receiver lists no satellites (GSV).")
            }
            guard strongCount < 4 else { return Finding(.satellites, .passed, "\(tally), and a fix\(accuracy).") }
            return Finding(.satellites, .warning, "\(tally), and a fix\(accuracy) on a weak signal.", remedy: moreSky)
        }
        if satellites.isEmpty, mayLackSky {
            return Finding(
                .satellites, .warning, "The receiver lists no satellites (GSV), and no fix was seen.",
                remedy: "Put the antenna under open sky, and see whether a search gives a fix.")
        }
        if heard.isEmpty {
            return Finding(
                .satellites, .failed(.noFix), "No satellites heard.",
                remedy: "Move the antenna under open sky, facing up, and check its plug. "
                    + "If the receiver has only just been powered, try again in a minute.")
        }
        if heard.count < 4 {
            return Finding(.satellites, .failed(.noFix), "Too few: \(tally), and a fix needs 4.", remedy: moreSky)
        }
        let wait = "Wait: a cold start takes a minute or two, and a very first one up to 20."
        let weak = strongCount < 4 ? " Fewer than 4 reach \(String(Self.usableStrength)) dB-Hz." : ""
        return Finding(.satellites, .warning, "\(tally), but no fix yet.\(weak)", remedy: weak.isEmpty ? wait : moreSky)
    }
}
