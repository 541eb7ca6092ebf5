import Geo
import Glibc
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

/// `pinfix run`. It connects the engine to the journal, the LED and the button, the control socket, hooks and systemd.
///
/// This file has the service's life and one turn of its loop. `Daemon+Commands.swift` carries out what users ask for,
/// and `Daemon+Settings.swift` applies the settings.
package final class Daemon: EventHandler {
    private enum Stage {
        case running
        /// A signal has asked the service to end.
        case interrupted
        /// The receiver is closed, and the last records are on their way to the disk.
        case draining
    }

    /// How long hooks may hold up the end of the service.
    private static let hookGracePeriod: Duration = .seconds(2)

    let machine: Machine
    let loop: EventLoop
    let engine: Engine
    let session: Session
    let recorder: Recorder
    let announcer: Announcer
    let sharing: Sharing
    var server: (any RequestServer)?
    var configuration: Configuration
    var reload: Reload?
    var display: Display
    var replies: Replies = Replies()
    var regionWork: RegionWork = RegionWork()
    var buttonTag: ButtonTag = ButtonTag()
    private var stage: Stage = .running

    /// Makes the parts, which `start` then sets up. Only a bad flag or another running service makes it fail.
    init(on machine: Machine, loop: EventLoop) throws(Failure) {
        self.machine = machine
        self.loop = loop
        configuration = try machine.loadConfiguration()
        let settings = configuration.settings
        do { server = try machine.makeServer(settings.socket) } catch {
            if error.status == .unavailable { throw error }
            machine.warn(error.message)
        }
        var history = machine.loadHistory(settings.output)
        let journal = JournalQueue(configuration.journal, disk: machine.makeDisk(configuration.journal))
        let rescued = configuration.rescueFiles.restore(to: journal).events
        for event in rescued { history.add(event) }
        configuration.keepCircles(of: history.alarms)
        recorder = Recorder(addresses: machine.makeAddressFinder(settings), journal: journal, history: history)
        engine = Engine(source: machine.makeSource(configuration), clock: loop.clock)
        session = engine.addSession(configuration.settings.locator, lastPosition: history.lastPosition)
        session.lastFixNumber = history.lastFixNumber
        sharing = Sharing(engine: engine, sockets: machine.passedSockets)
        let hooks = Hooks(for: .service, isLive: engine.source.isLive, launch: machine.launchHook, warn: machine.warn)
        hooks.apply(settings, at: loop.clock.now)
        hooks.enqueue(rescued: rescued)
        machine.resumeHooks(hooks, configuration)
        announcer = Announcer(
            panel: machine.makePanel(configuration), hooks: hooks, warn: machine.warn, at: loop.clock.now)
        display = Display(session.snapshot)
    }

    var settings: Settings { configuration.settings }

    /// Searches, or takes up the track and the alarms of the run before.
    func start() {
        let now = loop.clock.now
        let past = recorder.history
        if let mistake = configuration.mistake { reportSettingsProblem(mistake.message, at: now) }
        reportMissingLines(at: now)
        applyConfiguration(knownWarnings: [], at: now)
        clearOrphans(among: past.alarms, at: now)
        if past.wasTracking, settings.locator.mode != .once {
            session.resume(past.motion, at: past.lastPosition)
            send(.start(.resume), at: now)
        } else if settings.searchAtBoot {
            send(.start(.boot), at: now)
        }
        if settings.locator.hasWatchedRegion { send(.keepWatch(.boot, resuming: past.alarms), at: now) }
        announcer.systemd.notifyReady(at: now)
    }

    /// Ends the alarms whose regions were changed or removed while the service was not running.
    private func clearOrphans(among alarms: [Alarm], at now: Instant) {
        for alarm in alarms where !settings.locator.regions.contains(where: alarm.belongs) {
            record(.alarm(.cleared, Alarm(alarm.cause, region: alarm.region)), at: now)
        }
    }

    /// Ends a search with its best fix, and writes whatever waits. Throws if the journal could not take it.
    func finish() throws(Failure) {
        let now = loop.clock.now
        announcer.systemd.notify("STOPPING=1")
        engine.isWatched = false
        endRegionSearches(at: now)
        send(.shutDown, at: now)
        recorder.flush(at: now)
        announcer.panel.setReceiverPower(false)
        announcer.panel.setBuzzer(false)
        stage = .draining
        try loop.run(self)
        // This comes while the socket still keeps a new service from starting, and before any wait for hooks.
        let fate = recorder.journal.flatMap(configuration.rescueFiles.keep)
        announcer.panel.release()
        replies = Replies()
        server = nil
        announcer.hooks.finish(on: loop, within: Self.hookGracePeriod)
        guard var failure = recorder.journal?.failure else { return }
        if let fate { failure.cause += " " + fate }
        throw failure
    }

    package func prepare(_ poller: inout Poller, at now: Instant) -> Bool {
        switch stage {
        case .running:
            prepareToRun(&poller, at: now)
            return true
        case .interrupted: return false
        case .draining:
            advanceRecords(&poller, at: now)
            advanceReplies(&poller, at: now)
            return !recorder.isSettled || replies.hasTags
        }
    }

    package func advance(to now: Instant, poller: Poller) {
        guard stage == .running else { return }
        for (owner, action) in engine.advance(to: now, poller: poller) {
            if owner === session { perform(action, at: now) } else { regionWork.hear(action, from: owner) }
        }
        switch announcer.panel.advance(to: now, poller: poller) {
        case .press?: obey(.press, at: now)
        case .hold?: obey(.hold, at: now)
        case nil: break
        }
        for (request, client) in server?.advance(to: now, poller: poller) ?? [] {
            obey(.request(request, from: client), at: now)
        }
        for problem in sharing.advance(to: now, poller: poller) { record(.warning(problem), at: now) }
    }

    package func blink(at now: Instant) -> Instant? { announcer.panel.blink(at: now) }

    package func handle(signal: CInt, at now: Instant) {
        guard stage == .running else { return }
        switch signal {
        case SIGUSR1: obey(.press, at: now)
        case SIGHUP: beginReload(at: now)
        default: stage = .interrupted
        }
    }

    /// Gives the session an input, and does what it calls for.
    func send(_ input: Locator.Input, at now: Instant) {
        for action in engine.send(input, to: session, at: now) { perform(action, at: now) }
    }

    /// Records an event that does not come from the session, such as a warning.
    func record(_ kind: Event.Kind, at now: Instant) { perform(.record(event(kind, at: now)), at: now) }

    func event(_ kind: Event.Kind, at now: Instant) -> Event { session.event(kind, at: engine.source.time(at: now)) }

    private func perform(_ action: Session.Action, at now: Instant) {
        switch action {
        case .record(let event):
            if event.name == .searching || event.name == .tracking {
                recorder.addresses.surveyMaps()
                sharing.beginSearch(at: now)
            }
            announcer.announce(unwritten: event)
            recorder.record(event, at: now)
        case .flush: recorder.flush(at: now)
        case .warn(let problem): record(.warning(problem), at: now)
        }
    }

    /// The journal comes before the LED and the answers, so that they show what has just reached the disk.
    private func prepareToRun(_ poller: inout Poller, at now: Instant) {
        advanceReload(&poller, at: now)
        advanceRegions(&poller, at: now)
        advanceButtonTag(&poller, at: now)
        advanceRecords(&poller, at: now)

        engine.isWatched = isWatched
        sharing.connect()
        engine.watch(with: &poller, at: now, isBusy: !recorder.isSettled)
        announcer.panel.setReceiverPower(engine.wantsPower)

        let hasChanged = announcer.show(display, at: now)
        announcer.watch(with: &poller, at: now)
        recordHookWarnings(&poller, at: now)
        poller.wake(at: display.copySignal.deadline)
        poller.wake(at: display.mapSignal.deadline)
        if let server { replies.broadcast(to: server, hasChanged: hasChanged, poller: &poller, at: now) }
        advanceReplies(&poller, at: now)
        server?.watch(with: &poller, at: now)
        sharing.prepare(&poller, at: now)
        // A watcher that has just been let go must not keep the port open.
        if engine.isWatched, !isWatched { poller.wake(at: now) }
    }

    private func recordHookWarnings(_ poller: inout Poller, at now: Instant) {
        for message in announcer.hooks.takeWarnings() {
            record(.warning(Problem(.hook, message)), at: now)
            // The recorder has had its turn already, so it needs another.
            poller.wake(at: now)
        }
    }

    private var isWatched: Bool { server?.hasWatchers == true || sharing.needsReceiver }

    private func advanceRecords(_ poller: inout Poller, at now: Instant) {
        for problem in recorder.addresses.takeWarnings() { record(.warning(problem), at: now) }
        let events = recorder.advance(&poller, at: now)
        for event in events { announcer.announce(event, isStored: recorder.journal?.failure == nil, at: now) }
        for line in recorder.journal?.takeStored() ?? [] { announcer.hooks.note(line) }
        // The start and each lookup leave freed memory behind, and the next event may be days away.
        if !events.isEmpty { Heap.trim() }
        display.update(from: session, recorder: recorder, hasTagFailed: buttonTag.showsFailure, at: now)
    }

    private func advanceReplies(_ poller: inout Poller, at now: Instant) {
        replies.advance(&poller, recorder: recorder, at: now) { status(after: $0, at: now) }
        // This comes last, because both the recorder and the replies may have started a lookup.
        recorder.addresses.watch(with: &poller)
    }
}
