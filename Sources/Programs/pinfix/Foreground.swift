import Geo
import Glibc
import PinfixBoards
import PinfixControl
import PinfixDaemon
import PinfixEngine
import PinfixGPIO
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixReceiver
import PinfixRecords
import PinfixSettings
import PinfixText

extension Command {
    /// The settings that lead to a live receiver.
    static let receiverSettings: [String] = [
        "device", "baud", "no-checksum", "standby", "start-command", "start-port", "board", "socket",
    ]

    /// The settings that every search in the foreground obeys.
    static let searchSettings: [String] =
        receiverSettings + [
            "replay", "accuracy", "uere", "timeout", "cold-start", "warm-up", "index", "format", "output", "on-event",
            "hook-events", "hook-timeout",
        ]

    static let once: Command = Command(
        "once", summary: "Search for one fix and print it",
        details: """
            Prints one record: the fix, or why there is none. A terminal shows the search's progress, and Ctrl-C \
            ends it with the best fix so far. A journal is written only if --output is given. While the service holds \
            the port, the epochs come through the service.
              pinfix once --device /dev/ttyUSB0
              pinfix simulate static | pinfix once --replay -
            """,
        settings: searchSettings
    ) { arguments throws(Failure) in
        var settings = try Settings(arguments)
        settings.locator.mode = .once
        return try Foreground(settings).run()
    }

    static let track: Command = Command(
        "track", summary: "Print positions as the receiver moves",
        details: """
            Runs until Ctrl-C or the end of a replayed log. With --mode significant it reports only large moves. \
            A journal is written only if --output is given.
              pinfix simulate bike | pinfix track --replay - --distance-filter 50
            """,
        settings: searchSettings + [
            "mode", "distance-filter", "track-accuracy", "interval", "significant-distance", "activity", "auto-pause",
            "heartbeat", "defer-distance", "defer-time", "heading-filter", "declination", "rotate-size", "keep",
        ]
    ) { arguments throws(Failure) in
        var settings = try Settings(arguments)
        if settings.locator.mode == .once { settings.locator.mode = .track }
        settings.locator.trackIfWatching()
        return try Foreground(settings).run()
    }
}

/// `pinfix once` and `pinfix track`: one search or track, with its records on standard output.
final class Foreground: EventHandler {
    /// How long a reader that takes nothing may hold up the end, once that has been asked for.
    private static let outputTimeout: Duration = .seconds(2)

    private let settings: Settings
    private let isQuiet: Bool
    private let loop: EventLoop
    private let engine: Engine
    private let session: Session
    private let journal: JournalQueue?
    private let hooks: Hooks
    /// Only the power line: the LED and the button are the service's.
    private let panel: Panel
    private var progress: ProgressLine?
    private var output: TextBuffer = TextBuffer()
    private var outputFailure: Failure?
    /// Set once the end has been asked for.
    private var outputDeadline: Instant?
    private var knownWriteFailure: Failure?

    var lastPosition: Event? { session.lastPosition }

    /// If it `isQuiet` it prints no record.
    init(_ settings: Settings, through service: (any EpochSource)? = nil, isQuiet: Bool = false) throws(Failure) {
        let board = try Board.find(settings.board)
        let service = service ?? settings.serviceHoldingPort
        let source = service ?? settings.receiver.makeSource(headerUART: board?.uart)
        self.settings = settings
        self.isQuiet = isQuiet
        loop = try EventLoop(catching: [SIGINT, SIGTERM, SIGCHLD] + (Signals.isIgnored(SIGHUP) ? [] : [SIGHUP]))
        engine = Engine(source: source, addresses: AddressCache(indexPaths: settings.indexPaths), clock: loop.clock)
        session = engine.addSession(settings.locator)
        journal =
            settings.outputIsFlag
            ? JournalQueue(settings.journal, disk: DiskThread(settings.journal, isNeeded: source.isLive)) : nil
        hooks = Hooks(settings.hooks, isLive: source.isLive)
        var wiring = PanelSettings()
        wiring.led = .unused
        wiring.button = .unused
        wiring.gpioChip = settings.panel.gpioChip
        wiring.powerLine = source.isLive && service == nil ? settings.panel.powerLine : nil
        wiring.powerActiveLow = settings.panel.powerActiveLow
        panel = Panel(wiring, defaults: board?.panel)
        engine.switchesPower = wiring.switchesPower
        progress = Descriptor.standardError.isTerminal && source.isLive ? ProgressLine() : nil

        session.onEvent = { [unowned self] in journal?.append($0, defers: settings.locator.defersWrites) ?? show($0) }
        engine.onWarning = { Console.warn($0.message) }
        session.onFlush = { [journal] in journal?.flush() }
    }

    /// Runs until the search or the log ends, or a signal comes.
    func run() throws(Failure) -> ExitStatus {
        for problem in panel.problems { Console.warn(problem) }
        for problem in journal?.settings.warnings ?? [] { Console.warn(problem.message) }
        session.startOrFail(at: loop.clock.now)
        try loop.run(self)
        progress?.clear()
        hooks.finish(on: loop, within: nil)
        if let failure = journal?.failure ?? outputFailure ?? failure { throw failure }
        return session.lastPosition == nil ? .noFix : .done
    }

    func prepare(_ poller: inout Poller, at now: Instant) -> Bool {
        panel.setReceiverPower(engine.wantsPower)
        let isWriting = journal?.prepare(&poller, at: now) ?? false
        for event in journal?.takeReported() ?? [] { show(event) }
        warnOfWriteFailure()
        let wasRunning = session.status.isRunning
        writeOutput(at: now)
        _ = hooks.prepare(&poller, at: now)
        guard output.bytes.isEmpty else {
            // Nothing more is read while the reader lags, so that memory stays bounded.
            poller.add(Descriptor.standardOutput.number, reading: false, writing: true)
            poller.wake(at: outputDeadline)
            return true
        }
        guard session.status.isRunning else {
            if wasRunning { poller.wake(at: now) }
            return wasRunning || isWriting || journal?.isPruning == true && outputDeadline == nil
        }
        engine.watch(with: &poller, at: now, busy: isWriting)
        progress?.update(for: session, from: engine.source, at: now)
        poller.wake(at: progress?.deadline)
        return true
    }

    func advance(to now: Instant, poller: Poller) {
        if output.bytes.isEmpty { engine.advance(to: now, poller: poller) }
    }

    func handle(signal: CInt, at now: Instant) {
        session.send(.stop, at: now)
        outputDeadline = now + Self.outputTimeout
    }

    /// A log's own fault outranks any other. Trouble during a track that gave positions is no failure.
    private var failure: Failure? {
        if case .log(let failure)? = engine.source.diagnosis { return failure }
        guard session.lastPosition == nil else { return nil }
        let problem = session.snapshot.problem
        if settings.locator.mode != .once, problem == nil || problem?.code == .noSignal {
            if let refusal = session.refusal { return Failure(.badData, Problem(refusal).message) }
            return Failure(
                .noFix, "The track has no position.", remedy: "Give the antenna open sky, or raise 'track-accuracy'.")
        }
        let statuses: [Problem.Code: ExitStatus] = [
            .noSignal: .noFix, .permission: .permission, .notNMEA: .badData, .noPosition: .badData, .frozen: .badData,
        ]
        return problem.map { Failure(statuses[$0.code] ?? .unavailable, $0.message) }
    }

    private func show(_ event: Event) {
        guard !isQuiet else { return }
        hooks.enqueue(event)
        guard outputFailure == nil, settings.locator.mode != .once || [.fix, .error, .stopped].contains(event.name)
        else { return }
        Record(event).append(to: &output, format: settings.format)
    }

    /// Writes what the reader takes without waiting. Signals are blocked, so nothing could end a write that waited.
    private func writeOutput(at now: Instant) {
        guard !output.bytes.isEmpty else { return }
        progress?.clear()
        var rest = output.bytes[...]
        do throws(Failure) {
            while !rest.isEmpty, Descriptor.standardOutput.wait(for: POLLOUT, timeout: .zero) {
                try Console.write(rest.prefix(Int(PIPE_BUF)))
                rest = rest.dropFirst(Int(PIPE_BUF))
                outputDeadline = outputDeadline.map { _ in now + Self.outputTimeout }
            }
            if !rest.isEmpty, let outputDeadline, outputDeadline <= now {
                throw Failure(
                    .inputOutput, "Stopped with records unprinted.", remedy: "Check the program that reads the output.")
            }
        } catch {
            outputFailure = error
            rest = []
            session.send(.stop, at: now)
        }
        output = TextBuffer()
        output.append(bytes: rest)
    }

    /// A track may run for days, so its user must not learn only at the end that the journal took nothing.
    private func warnOfWriteFailure() {
        guard journal?.failure != knownWriteFailure, session.status.isTracking else { return }
        knownWriteFailure = journal?.failure
        progress?.clear()
        if let failure = knownWriteFailure { Console.warn("\(failure.message) Records wait in memory.") }
    }
}

/// One line on a terminal's standard error that says how the search is going.
struct ProgressLine {
    private(set) var deadline: Instant?
    private var start: Instant?

    mutating func update(for session: Session, from source: any EpochSource, at now: Instant) {
        guard deadline.map({ $0 <= now }) ?? true else { return }
        start = start ?? now
        deadline = now + .seconds(1)
        let place = session.position(in: session.snapshot)?.place
        let satellites = source.satellites
        var parts = [
            Status.State(session.status.phase).rawValue, "\((now - (start ?? now)).inSeconds.spelled(decimals: 0)) s",
        ]
        if !satellites.isEmpty { parts.append("\(String(satellites.filter { $0.strength > 0 }.count)) heard") }
        if let accuracy = place?.position.accuracy { parts.append("±\(accuracy.value.spelled(decimals: 1)) m") }
        if let left = session.warmUpLeft(at: now) {
            parts.append("warming up, \(left.inSeconds.spelled(decimals: 0)) s left")
        }
        if session.status.wantsReceiver, source.diagnosis != nil { parts.append("waiting for NMEA") }
        if let address = place?.address?.text { parts.append(address.printable) }
        // A line that wraps could not be written over.
        let width = (Descriptor.standardError.terminalSize?.columns ?? 80) - 1
        try? Descriptor.standardError.write("\r\u{1B}[K" + parts.joined(separator: ", ").prefix(width))
    }

    func clear() { try? Descriptor.standardError.write("\r\u{1B}[K") }
}
