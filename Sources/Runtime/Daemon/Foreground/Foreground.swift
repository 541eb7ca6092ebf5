import Geo
import Glibc
import PinfixBoards
import PinfixControl
import PinfixEngine
import PinfixGPIO
import PinfixHistory
import PinfixHooks
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixReceiver
import PinfixSettings

/// `pinfix once` and `pinfix track`: one search or track, with its records on standard output.
package final class Foreground: EventHandler {
    private let settings: Settings
    private let loop: EventLoop
    private let engine: Engine
    private let session: Session
    private let recorder: Recorder
    private let hooks: Hooks
    /// It drives only the receiver's power line, because the LED and the button belong to the service.
    private let panel: Panel
    private var progress: ProgressLine?
    /// Nil when the caller wants only the result, and no record is printed.
    private var printer: RecordPrinter?
    private var isInterrupted: Bool = false
    private var knownWriteFailure: Failure?

    /// Listens through `service` if that is given, and also if a running service holds the port.
    package init(_ settings: Settings, through service: (any EpochSource)? = nil) throws(Failure) {
        let board = try Board.find(settings.board)
        let service = service ?? settings.serviceHoldingPort
        let source = service ?? settings.receiver.makeSource(headerUART: board?.uart)
        self.settings = settings
        loop = try EventLoop(catching: [SIGINT, SIGTERM, SIGCHLD] + (Signals.isIgnored(SIGHUP) ? [] : [SIGHUP]))
        engine = Engine(source: source, clock: loop.clock)
        session = engine.addSession(settings.locator)
        hooks = Hooks(for: .command, isLive: source.isLive, launch: SpawnedHook.init, warn: Console.warn)
        hooks.apply(settings, at: loop.clock.now)
        printer = RecordPrinter(format: settings.format)
        progress = Descriptor.standardError.isTerminal && source.isLive ? ProgressLine(units: settings.units) : nil

        var journal: JournalQueue?
        if settings.outputIsFlag {
            journal = JournalQueue(settings.journal, disk: DiskThread(settings.journal, isNeeded: source.isLive))
        }
        recorder = Recorder(addresses: AddressFinder(for: settings), journal: journal)
        recorder.defersWrites = settings.locator.defersWrites

        var wiring = settings.panel.powerLineOnly
        if service != nil || !source.isLive { wiring.powerLine = nil }
        panel = Panel(wiring, defaults: board?.panel)
        engine.switchesPower = wiring.switchesPower
    }

    /// Searches for a fix that is current, and prints, stores and announces nothing.
    package static func findPosition(_ settings: Settings, through service: (any EpochSource)?) throws(Failure)
        -> Position
    {
        var settings = settings
        settings.locator = try CentreSearch.locatorSettings(from: settings)
        settings.hooks = HookSettings()
        settings.outputIsFlag = false
        let search = try Foreground(settings, through: service)
        search.printer = nil
        _ = try search.run()
        return try CentreSearch.position(in: search.recorder.history.lastPosition, at: search.loop.clock.moment)
    }

    /// Runs until the search or the log ends, or a signal comes.
    package func run() throws(Failure) -> ExitStatus {
        for problem in panel.problems { Console.warn(problem) }
        for problem in recorder.journal?.settings.warnings ?? [] { Console.warn(problem.message) }
        recorder.addresses.surveyMaps()
        let now = loop.clock.now
        for action in engine.startOrFail(session, at: now) { perform(action, at: now) }
        try loop.run(self)
        progress?.clear()
        hooks.finish(on: loop, within: nil)
        if let journal = recorder.journal, var failure = journal.failure {
            failure.cause += " It lacks the last records (\(String(journal.unwrittenCount)))."
            throw failure
        }
        if let failure = printer?.failure ?? receiverFailure { throw failure }
        return recorder.history.lastPosition == nil ? .noFix : .done
    }

    package func prepare(_ poller: inout Poller, at now: Instant) -> Bool {
        panel.setReceiverPower(engine.wantsPower)
        for event in recorder.advance(&poller, at: now) { show(event) }
        warnOfWriteFailure()
        printRecords(&poller, at: now)
        hooks.advance(&poller, at: now)
        hooks.takeWarnings().forEach(Console.warn)
        // Nothing more is read while standard output lags behind, so that memory stays bounded.
        if session.status.isRunning, !isOutputLagging {
            engine.watch(with: &poller, at: now, isBusy: !recorder.isSettled)
            progress?.update(from: engine, session: session, addresses: recorder.addresses, at: now)
            poller.wake(at: progress?.deadline)
        }
        for problem in recorder.addresses.takeWarnings() { Console.warn(problem.message) }
        recorder.addresses.watch(with: &poller)
        // Deleting old files for `keep` can take minutes, so it is finished only if nobody has asked for the end.
        let isPruning = recorder.journal?.isPruning == true && !isInterrupted
        return session.status.isRunning || !recorder.isSettled || isOutputLagging || isPruning
    }

    package func advance(to now: Instant, poller: Poller) {
        guard !isOutputLagging else { return }
        for (_, action) in engine.advance(to: now, poller: poller) { perform(action, at: now) }
    }

    package func handle(signal: CInt, at now: Instant) {
        isInterrupted = true
        printer?.hurry(at: now)
        stop(at: now)
    }

    private var isOutputLagging: Bool { printer?.isLagging == true }

    private func stop(at now: Instant) {
        for action in engine.send(.stop, to: session, at: now) { perform(action, at: now) }
    }

    private func perform(_ action: Session.Action, at now: Instant) {
        switch action {
        case .record(let event): recorder.record(event, at: now)
        case .flush: recorder.flush(at: now)
        case .warn(let problem): Console.warn(problem.message)
        }
    }

    /// `once` prints only its outcome.
    private func show(_ event: Event) {
        hooks.enqueue(event)
        let isOutcome = event.name == .fix || event.name == .error || event.name == .stopped
        if isOutcome || settings.locator.mode != .once { printer?.add(event) }
    }

    /// The search or the track stops when its records can no longer be printed.
    private func printRecords(_ poller: inout Poller, at now: Instant) {
        guard isOutputLagging else { return }
        progress?.clear()
        printer?.write(&poller, at: now)
        guard printer?.failure != nil else { return }
        stop(at: now)
        poller.wake(at: now)
    }

    /// A track may run for days, so its user must not learn only at the end that the journal took nothing.
    private func warnOfWriteFailure() {
        let failure = recorder.journal?.failure
        guard failure != knownWriteFailure, session.status.isTracking else { return }
        knownWriteFailure = failure
        progress?.clear()
        if let failure { Console.warn("\(failure.message) Records wait in memory.") }
    }

    /// Why there was no position. A fault of a saved log counts even if the log gave positions before it.
    private var receiverFailure: Failure? {
        if case .log(let failure)? = engine.diagnosis { return failure }
        guard recorder.history.lastPosition == nil else { return nil }
        let problem = session.snapshot.problem
        if settings.locator.mode != .once, problem == nil || problem?.code == .noSignal {
            if let refusal = session.refusal { return Failure(.badData, refusal.finding, remedy: refusal.remedy) }
            return Failure(
                .noFix, "The track has no position.", remedy: "Give the antenna open sky, or raise 'track-accuracy'.")
        }
        return problem.map { Failure(searchEndedBy: $0) }
    }
}

extension PanelSettings {
    fileprivate var powerLineOnly: PanelSettings {
        var wiring = PanelSettings()
        wiring.led = .unused
        wiring.button = .unused
        wiring.gpioChip = gpioChip
        wiring.powerLine = powerLine
        wiring.powerActiveLow = powerActiveLow
        return wiring
    }
}
