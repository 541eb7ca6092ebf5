import Geo

/// Every decision about searching and tracking. It reads no clock and does no I/O: events go in, actions come out.
package struct Locator {
    package enum Event: Sendable {
        /// Does nothing while a search or a track is running.
        case start(Trigger)
        case press, stop
        /// The program is ending. A track reports no `stopped`, so that it is resumed.
        case shutDown
        case epoch(Epoch, receivedAt: Instant)
        /// Why no NMEA arrives, or nil once it does. Each new `attempt` begins by assuming `.noData`.
        case trouble(ReceiverTrouble?)
        case tick, endOfInput
    }

    package enum Action: Equatable, Sendable {
        case report(Report)
        /// Write the records that deferral has held back.
        case flush
    }

    package enum Phase: Equatable, Sendable {
        /// A track is `searching` too, until its first fix.
        case idle, searching
        case done(missedAccuracy: Bool)
        case failed(SearchFailure)
        case tracking, lost, paused
    }

    /// Grows each time `wantsReceiver` turns true.
    package private(set) var attempt: Int = 0

    private var context: Context
    private var single: SingleFix = SingleFix()
    private var tracker: Tracker?
    private var significant: SignificantChanges?
    private var gate: FixGate = FixGate(openedAt: .zero)
    private var compass: Compass = Compass()
    private var deferral: Deferral = Deferral()

    /// `regionsInside` is the state from before a restart, or nil if that is not known.
    package init(settings: LocatorSettings, regionsInside: Set<String>? = nil) {
        context = Context(settings: settings, regions: RegionWatch(settings.regions, inside: regionsInside))
    }

    /// Whether the port should be open.
    package var wantsReceiver: Bool { tracker?.wantsReceiver ?? significant?.wantsReceiver ?? single.isSearching }

    /// Whether a track is running, in either mode.
    package var isTracking: Bool { tracker != nil || significant != nil }

    /// When to send `.tick`.
    package var deadline: Instant? {
        Instant.earliest(
            tracker?.deadline ?? significant?.deadline ?? single.deadline, deferral.deadline(context.settings))
    }

    package var phase: Phase { tracker?.phase ?? significant?.phase ?? single.phase }

    /// The best fix of a search, or the newest of a track.
    package var latest: Position? { context.latest }

    /// When a retry or the next search of mode `significant` begins.
    package var nextWake: Instant? { significant?.nextWake ?? single.nextRetry }

    /// The regions that hold the receiver, as the reports so far have it.
    package var regionsInside: [String] { context.regions.inside }

    /// Takes new settings. A new mode counts from the next start.
    package mutating func apply(_ settings: LocatorSettings) {
        context.settings = settings
        context.regions.replace(with: settings.regions)
    }

    /// Appends what the event calls for to `actions`.
    package mutating func handle(_ event: Event, at now: Instant, actions: inout [Action]) {
        let first = actions.count
        let wanted = wantsReceiver
        context.now = now
        swap(&actions, &context.actions)
        dispatch(event)
        swap(&actions, &context.actions)
        if wantsReceiver, !wanted {
            attempt += 1
            gate = FixGate(openedAt: now)
            context.health = ReceiverHealth()
        }
        for index in first..<actions.count { deferral.note(actions[index], at: now, settings: context.settings) }
        if deferral.isDue(at: now, settings: context.settings) { actions.append(.flush) }
    }

    private var isRunning: Bool { isTracking || single.isSearching }

    private mutating func dispatch(_ event: Event) {
        switch event {
        case .start(let trigger): if !isRunning { start(trigger) }
        case .press: if isRunning { finish(.stop) } else { start(.button) }
        case .stop: finish(.stop)
        case .shutDown: finish(.shutDown)
        case .endOfInput: finish(.endOfInput)
        case .trouble(let trouble): context.health.note(trouble)
        case .tick: tick()
        case .epoch(let epoch, let receivedAt):
            if wantsReceiver, let deadline, deadline < receivedAt { tick() }
            if wantsReceiver { take(epoch, receivedAt: receivedAt) }
        }
    }

    private mutating func start(_ trigger: Trigger) {
        switch context.settings.mode {
        case .once: return single.start(trigger, &context)
        case .track: tracker = Tracker(at: context.now, settings: context.settings)
        case .significant: significant = SignificantChanges(at: context.now, settings: context.settings)
        }
        single = SingleFix()
        context.latest = nil
        context.report(.tracking(trigger, context.settings.mode))
    }

    private mutating func take(_ epoch: Epoch, receivedAt: Instant) {
        context.health.note(epoch)
        compass.note(epoch.compass, at: receivedAt)
        var position: Position?
        if let fix = epoch.fix, gate.admits(fix.time, receivedAt: receivedAt, at: context.now) {
            position = Position(fix, uere: context.settings.uere, receivedAt: receivedAt)
        }
        let heading = compass.heading(
            course: position?.fix.course, declination: context.settings.declination, at: receivedAt)
        position?.heading = heading
        tracker?.take(epoch, position: position, heading: heading, &context)
        significant?.take(epoch, position: position, &context)
        if single.isSearching { single.take(epoch, position: position, &context) }
    }

    private mutating func tick() {
        tracker?.tick(&context)
        significant?.tick(&context)
        single.tick(&context)
    }

    private mutating func finish(_ ending: Ending) {
        guard isTracking else { return single.finish(ending, &context) }
        if ending != .shutDown {
            tracker?.finish(&context)
            significant?.finish(&context)
        }
        tracker = nil
        significant = nil
        context.actions.append(.flush)
        if ending == .stop { context.report(.stopped) }
    }
}
