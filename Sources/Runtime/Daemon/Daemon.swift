import Geo
import Glibc
import PinfixBoards
import PinfixControl
import PinfixEngine
import PinfixGPIO
import PinfixHistory
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixReceiver
import PinfixSettings
import PinfixText

/// `pinfix run`: joins the engine to the journal, the panel, the control socket, hooks, systemd, and those who share it.
package final class Daemon: EventHandler {
    /// How long hooks may hold up the end of the service.
    private static let hookGracePeriod: Duration = .seconds(2)

    let session: Session
    private let machine: Machine
    private let loop: EventLoop
    private let engine: Engine
    private let journal: JournalQueue
    private let hooks: Hooks
    private let sharing: Sharing
    private let resumesTrack: Bool
    private var settings: Settings
    private var board: Board?
    private var panel: any FrontPanel
    private var server: (any RequestServer)?
    private var systemd: SystemdNotifier
    /// What is wrong with the settings, until a press acknowledges it.
    private var settingsProblem: Problem?
    /// What costs history although nothing fails.
    private var warnings: [Problem] = []
    private var latestPath: String?
    /// The state that people see, and a later one that waits for its records to reach the disk.
    private var shown: Session.Snapshot
    private var unwritten: (snapshot: Session.Snapshot, ticket: JournalQueue.Ticket)?
    private var announced: (indication: Indication, writeFailure: Failure?)?
    private var buttonTag: ButtonTag = ButtonTag()
    private var copySignal: CopySignal = CopySignal()
    private var hasNews: Bool = false
    private var isEnding: Bool = false

    /// Only a bad flag or another running service stops it from starting.
    init(on machine: Machine, loop: EventLoop) throws(Failure) {
        let loaded = try machine.loadSettings()
        self.machine = machine
        self.loop = loop
        settings = loaded.settings
        settings.locator.trackIfWatching()
        board = loaded.board
        settingsProblem = loaded.problem.map { Problem(.settings, $0.message) }
        do throws(Failure) { server = try machine.makeServer(settings.socket) } catch {
            if error.status == .unavailable { throw error }
            machine.warn(error.message)
        }
        let past = machine.restore(settings.output)
        resumesTrack = past.wasTracking && settings.locator.mode != .once
        engine = Engine(
            source: machine.makeSource(settings.receiver, board),
            addresses: machine.makeAddresses(settings.indexPaths), clock: loop.clock)
        session = engine.addSession(settings.locator, lastPosition: past.lastPosition, resumes: past.wasTracking)
        shown = session.snapshot
        journal = JournalQueue(settings.serviceJournal, disk: machine.makeDisk(settings.journal))
        hooks = Hooks(settings.hooks, isLive: engine.source.isLive)
        sharing = Sharing(engine: engine, sockets: machine.passedSockets)
        panel = machine.makePanel(settings.panel, board)
        systemd = SystemdNotifier(at: loop.clock.now)

        session.onEvent = { [unowned self] in record($0) }
        session.onFlush = journal.flush
        engine.switchesPower = settings.panel.switchesPower
        engine.onWarning = { [unowned self] in note(.warning($0), at: loop.clock.now) }
        sharing.onWarning = engine.onWarning
        server?.onRelay = sharing.add(relayClient:)
    }

    func start() {
        let now = loop.clock.now
        if let settingsProblem { note(.error(settingsProblem), at: now) }
        reportMissingLines(at: now)
        applyFiles(at: now)
        sharing.apply(settings)
        if resumesTrack || settings.searchAtBoot { session.send(.start(resumesTrack ? .resume : .boot), at: now) }
        if settings.locator.hasWatchedRegion {
            session.send(.keepWatch(.boot, resuming: machine.restore(settings.output).alarms), at: now)
        }
        systemd.notifyReady(at: now)
    }

    /// Ends a search with its best fix, and writes whatever waits.
    func finish() throws(Failure) {
        systemd.notify("STOPPING=1")
        engine.isWatched = false
        session.send(.shutDown, at: loop.clock.now)
        panel.setReceiverPower(false)
        journal.flush()
        try loop.run(journal)
        for event in journal.takeReported() { announce(event) }
        panel.release()
        server = nil
        hooks.finish(on: loop, within: Self.hookGracePeriod)
        if let failure = journal.failure { throw failure }
    }

    // The journal comes first, so that nothing is shown that a power cut could take back.
    package func prepare(_ poller: inout Poller, at now: Instant) -> Bool {
        guard !isEnding else { return false }
        buttonTag.prepare(&poller, session: session, timeout: settings.locator.timeout, at: now)
        let isWriting = journal.prepare(&poller, at: now)
        for event in journal.takeReported() { announce(event) }
        engine.isWatched = isWatched
        sharing.connect()
        engine.watch(with: &poller, at: now, busy: isWriting)
        updateShown()
        copySignal.advance(to: now)
        poller.wake(at: copySignal.deadline)
        let indication = indication
        panel.setReceiverPower(engine.wantsPower)
        panel.show(indication, at: now)
        panel.watch(with: &poller)
        let hasChanged = hasNews || announced?.indication != indication || announced?.writeFailure != journal.failure
        if hasChanged { announce(indication) }
        _ = hooks.prepare(&poller, at: now)
        server?.prepare(&poller, at: now, reported: journal.reported, hasChanged: hasChanged) {
            status(after: $0, at: now)
        }
        sharing.prepare(&poller, at: now)
        // A watcher that has just been dropped must not keep the port open.
        if engine.isWatched, !isWatched { poller.wake(at: now) }
        systemd.prepare(&poller, at: now)
        return true
    }

    package func advance(to now: Instant, poller: Poller) {
        engine.advance(to: now, poller: poller)
        switch panel.advance(to: now, poller: poller) {
        case .press?: press(at: now)
        case .hold?: buttonTag.ask(session, at: now)
        case nil: break
        }
        server?.advance(to: now, poller: poller) { perform($0, at: now) }
        sharing.advance(to: now, poller: poller)
    }

    package func handle(signal: CInt, at now: Instant) {
        switch signal {
        case SIGUSR1: press(at: now)
        case SIGHUP: reload(at: now)
        default: isEnding = true
        }
    }

    private var isWatched: Bool { server?.hasWatchers == true || sharing.needsReceiver }

    private func press(at now: Instant) {
        settingsProblem = nil
        session.send(.press, at: now)
    }

    /// Returns the write that the answer must wait for.
    private func perform(_ request: ControlRequest, at now: Instant) -> JournalQueue.Ticket {
        switch request {
        case .start: session.send(.start(.command), at: now)
        case .stop: session.send(.stop, at: now)
        case .flush: journal.flush()
        case .reload: reload(at: now)
        case .tagged: if let tag = BackwardReader.newestTag(in: settings.output) { announce(tag) }
        case .copying, .copied, .copyFailed:
            copySignal.hear(request, at: now)
            return 0
        case .status, .watch, .relay: return 0
        }
        return journal.ticket
    }

    private func record(_ event: Event) {
        if let latestPath, event.place != nil { journal.publish(event, at: latestPath) }
        if event.name.isUrgent { hooks.enqueue(event) }
        journal.append(event, defers: settings.locator.defersWrites)
    }

    private func applyFiles(at now: Instant) {
        journal.settings = settings.serviceJournal
        latestPath = settings.latestPath(hasSocket: server != nil)
        if let latestPath, let position = session.lastPosition { journal.publish(position, at: latestPath) }
        let known = warnings
        warnings = machine.findWarnings(settings.journal)
        for warning in warnings where !known.contains(warning) { note(.warning(warning), at: now) }
    }

    private func note(_ kind: Event.Kind, at now: Instant) { session.onEvent(session.event(kind, at: now)) }

    private func reportMissingLines(at now: Instant) {
        for message in panel.problems { note(.warning(Problem(.gpio, message)), at: now) }
    }

    private func reload(at now: Instant) {
        let new: Machine.Loaded
        do throws(Failure) {
            new = try machine.loadSettings()
            if let problem = new.problem { throw problem }
            if new.settings.socket != settings.socket { server = try machine.makeServer(new.settings.socket) }
        } catch {
            let problem = Problem(.settings, error.message + " The old settings stay.")
            settingsProblem = problem
            return note(.error(problem), at: now)
        }
        let keepsSource = new.settings.receiver == settings.receiver && new.board?.uart == board?.uart
        let keepsPanel = new.settings.panel == settings.panel && new.board?.panel == board?.panel
        settings = new.settings
        settings.locator.trackIfWatching()
        board = new.board
        settingsProblem = nil
        hasNews = true
        applyFiles(at: now)
        hooks.apply(settings.hooks)
        server?.onRelay = sharing.add(relayClient:)
        sharing.apply(settings)
        session.apply(settings.locator)
        engine.switchesPower = settings.panel.switchesPower
        engine.addresses = machine.makeAddresses(settings.indexPaths)
        if !keepsSource { engine.replaceSource(with: machine.makeSource(settings.receiver, board), at: now) }
        session.send(.keepWatch(.command), at: now)
        guard !keepsPanel else { return }
        panel.release()
        panel = machine.makePanel(settings.panel, board)
        reportMissingLines(at: now)
    }
}

// What people and other programs are told.
extension Daemon {
    /// A search claims nothing, and so shows at once.
    private func updateShown() {
        if journal.isSettled || session.status.phase == .searching {
            shown = session.snapshot
            unwritten = nil
            return
        }
        if let unwritten {
            guard unwritten.ticket <= journal.reported else { return }
            shown = unwritten.snapshot
        }
        unwritten = (session.snapshot, journal.ticket)
    }

    private var indication: Indication {
        // An alarm waits for no disk.
        if session.status.watch?.cause != nil { return .alarm }
        if let copy = copySignal.indication { return copy }
        if journal.failure != nil { return .error(code: .journal) }
        if settingsProblem != nil { return .error(code: .settings) }
        if buttonTag.showsFailure { return .error(code: .noSignal) }
        return switch shown.phase {
        case .idle: .idle
        case .searching, .lost: .searching
        case .done(let missedAccuracy): .done(missedAccuracy: missedAccuracy)
        case .tracking, .paused: .tracking
        case .failed(.receiver), .failed(.noPosition): .error(code: .receiver)
        case .failed(.noSignal): .error(code: .noSignal)
        }
    }

    private var state: Status.State { journal.failure == nil ? Status.State(shown.phase) : .error }

    private var problem: Problem? {
        journal.failure.map { Problem(.journal, $0.message) } ?? shown.problem ?? settingsProblem
    }

    private func announce(_ event: Event) {
        if !event.name.isUrgent { hooks.enqueue(event) }
        if !event.name.isRoutine { hasNews = true }
        switch event.kind {
        case .searching: panel.retryMissingLines(at: loop.clock.now)
        case .error(let problem), .warning(let problem): machine.warn(problem.message)
        case .tag: if journal.failure == nil { panel.acknowledge(at: loop.clock.now) }
        default: break
        }
    }

    private func announce(_ indication: Indication) {
        if let failure = journal.failure, failure != announced?.writeFailure { machine.warn(failure.message) }
        announced = (indication, journal.failure)
        hasNews = false
        // Any user can read the status line, so it names no place.
        let line = state.rawValue + (problem.map { ": " + $0.message.printable } ?? "")
        systemd.notify("STATUS=" + line)
    }

    private func status(after request: ControlRequest, at now: Instant) -> Status {
        let source = engine.source
        let time = session.time(at: now)
        var status = Status(state, at: time.value)
        status.isClockUnsynced = time.isUnsynced
        status.mode = settings.locator.mode
        status.watch = session.status.watch
        status.problem = request == .reload ? settingsProblem ?? problem : problem
        status.warning = warnings.first
        status.waiting = session.status.wantsReceiver || engine.isWatched ? engine.diagnosis : nil
        // Every port is silent in the instant that it opens.
        if request == .start || request == .watch, case .silent? = status.waiting { status.waiting = nil }
        status.link = source.link
        status.heldPipe = source.heldPipe
        status.satellites = source.satellites
        status.nextSearch = shown.nextWake.map { $0 - source.time(at: now) }
        status.warmUpLeft = session.warmUpLeft(at: now)
        status.position = session.position(in: shown)
        status.age = status.position.map { Age(of: $0, at: loop.clock.moment) }
        status.gpioProblem = panel.problems.joined(separator: " ")
        status.journal = Files.resolved(settings.output) ?? settings.output
        sharing.describe(in: &status, at: now)
        return status
    }
}
