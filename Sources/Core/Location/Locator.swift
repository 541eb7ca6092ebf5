import Geo
import PinfixAccuracy
import PinfixMotion

/// Makes every decision about searching and tracking.
///
/// It reads no clock and does no I/O. The caller gives it inputs with their time, and performs the actions it returns.
package struct Locator {
    package enum Input: Sendable {
        /// Starts a search or a track, as the mode says. It does nothing if one is already running.
        case start(Trigger)
        case press, stop
        /// Silences the alarms that are sounding, and does nothing else.
        case silence
        /// Starts a track if a region is watched, or ends one that ran only for a watch that has been removed.
        /// Send it when the program starts and after a reload. `resuming` has the alarms that were raised and not
        /// cleared when the program last ended.
        case keepWatch(Trigger, resuming: [Alarm] = [])
        /// Asks for a fix now, whatever the mode. It wakes a resting track, or else starts a single search.
        case locate
        /// An index has been built. A finished search is repeated, and a track writes its next fix even if it stands.
        case newMap
        /// Says when the receiver was last powered on or woken, as far as that is known.
        case poweredUp(Instant)
        /// The program is ending. A track does not report `stopped`, so that the next start resumes it.
        case shutDown
        case epoch(Epoch, receivedAt: Instant)
        /// Says why no NMEA is arriving, or nil once it is. Each time the port is opened, `.noData` is assumed.
        case trouble(ReceiverTrouble?)
        case tick, endOfInput
    }

    package enum Action: Equatable, Sendable {
        case report(Report)
        /// Write the records that deferral has held back.
        case flush
    }

    package enum Phase: Equatable, Sendable {
        case idle
        /// A search is running, or a track is waiting for its first fix.
        case searching
        case done(missedAccuracy: Bool)
        case failed(SearchFailure)
        case tracking, lost, paused
    }

    package struct Status: Equatable, Sendable {
        package var phase: Phase
        /// Whether a track is running, in mode `track` or `significant`.
        package var isTracking: Bool = false
        /// Whether the port should be open.
        package var wantsReceiver: Bool = false
        /// When a retry or the next search of mode `significant` begins.
        package var nextWake: Instant?
        /// The state of the anchor watch. It is nil if no region is watched.
        package var watch: WatchState?
        /// When the running mode needs its next tick.
        var deadline: Instant?

        /// Whether a search or a track is under way.
        package var isRunning: Bool { isTracking || wantsReceiver }
    }

    /// The mode that is running. When nothing runs this is `once`, which then holds the last search's outcome.
    private enum Run {
        case once(SingleFix)
        case track(Tracker)
        case significant(SignificantChanges)
    }

    /// Counts the openings of the port. It goes up by one each time `wantsReceiver` turns true.
    package private(set) var attempt: Int = 0
    /// This is stored and not computed, because getting it from `run` would copy that large value each time.
    package private(set) var status: Status = Status(phase: .idle)

    private var context: Context
    private var run: Run = .once(SingleFix())
    private var freshness: FreshnessFilter = FreshnessFilter(openedAt: .zero)
    private var compass: Compass = Compass()
    private var deferral: Deferral = Deferral()
    /// Whether the running track has kept an anchor watch. If so, it may be running only because of the watch.
    private var hasWatched: Bool = false

    /// `last` is the last position before a restart, with the names of the regions that it was in.
    package init(settings: LocatorSettings, resumingAt last: Position? = nil) {
        context = Context(settings: settings, regions: RegionMonitor(settings.regions, resumingAt: last))
    }

    /// Lets the next track go on from the `motion` of one that a restart has cut off, whose last position was `last`.
    package mutating func resume(_ motion: StayFinder, at last: Position?) {
        context.motion = motion
        context.lastAtRest = last
    }

    /// When to send `.tick`.
    package var deadline: Instant? {
        Instant.earliest(Instant.earliest(status.deadline, context.watchDeadline), deferral.deadline(context.settings))
    }

    /// The best fix of a search, or the newest of a track.
    package var latest: Position? { context.latest }

    /// The latest time at which the wait for a steady position will end. It is nil if there is no such wait.
    package var warmUpEnd: Instant? {
        guard status.wantsReceiver, let end = context.warmUp.end(context.settings.forWarmUp) else { return nil }
        if case .track = run { return context.warmUp.isStarting ? end : nil }
        return Instant.earliest(end, status.deadline)
    }

    /// Why the arriving NMEA gives no fix, if the reason is something other than a lack of satellites.
    package var refusal: Refusal? { context.health.refusal }

    /// The names of the regions that the receiver is in, according to the reports so far.
    package var regionsInside: [String] { context.regions.inside }

    /// More about the watch that `status.watch` describes. It is nil unless a watch is running.
    package func watchDetail(at now: Instant) -> WatchDetail? { context.watchDetail(at: now) }

    /// Everything that the event loop needs on each turn, in one call.
    package var summary: (status: Status, attempt: Int, deadline: Instant?, latest: Position?, regionsInside: [String])
    {
        (status, attempt, deadline, latest, regionsInside)
    }

    /// Takes new settings. A change of mode takes effect at the next start.
    package mutating func apply(_ settings: LocatorSettings) {
        context.settings = settings
        context.regions.replace(with: settings.regions)
    }

    /// Handles one input, and appends the resulting actions to `actions`. Reusing that array avoids an allocation.
    package mutating func handle(_ input: Input, at now: Instant, actions: inout [Action]) {
        let firstNew = actions.count
        let before = status
        context.now = now
        swap(&actions, &context.actions)
        dispatch(input)
        context.reviewAlarms()
        status.watch = context.watchState
        swap(&actions, &context.actions)
        if status.wantsReceiver, !before.wantsReceiver {
            // The port is about to be opened. After a paused track's nap, there is no new wait for a steady position,
            // because the receiver has kept running.
            if before.phase != .paused { context.warmUp.beginSearch(at: now) }
            attempt += 1
            freshness = FreshnessFilter(openedAt: now)
            context.health = ReceiverHealth()
        }
        for index in firstNew..<actions.count { deferral.note(actions[index], at: now, settings: context.settings) }
        if deferral.isDue(at: now, settings: context.settings) { actions.append(.flush) }
    }

    private mutating func dispatch(_ input: Input) {
        switch input {
        case .start(let trigger): if !status.isRunning { start(trigger) }
        case .press: press()
        case .silence: context.silenceAlarms()
        case .keepWatch(let trigger, let alarms):
            keepWatch(trigger)
            context.resume(alarms)
        case .locate: if !status.wantsReceiver { step(status.isTracking ? .wake : .start(.button)) }
        case .newMap: step(.newMap)
        case .poweredUp(let instant):
            if status.wantsReceiver { context.warmUp.notePowerUp(at: instant, now: context.now) }
        case .stop: finish(.stop)
        case .shutDown: finish(.shutDown)
        case .endOfInput: finish(.endOfInput)
        case .trouble(let trouble): context.health.note(trouble)
        case .tick: step(.tick)
        case .epoch(let epoch, let receivedAt):
            // If a deadline passed before this epoch arrived, handle that first. It may close the port.
            if status.wantsReceiver, let deadline, deadline < receivedAt { step(.tick) }
            if status.wantsReceiver { take(epoch, receivedAt: receivedAt) }
        }
    }

    private mutating func press() {
        if !context.watches.isEmpty {
            // During an anchor watch the button only silences alarms, so that nobody ends the watch by mistake.
            context.silenceAlarms()
        } else if status.isRunning {
            finish(.stop)
        } else {
            start(.button)
        }
    }

    private mutating func start(_ trigger: Trigger) {
        switch context.settings.mode {
        case .once: context.motion = StayFinder()
        case .track: run = .track(Tracker(at: context.now, settings: context.settings))
        case .significant: run = .significant(SignificantChanges(at: context.now, settings: context.settings))
        }
        context.latest = nil
        step(.start(trigger))
        if context.settings.mode == .track { watch(context.settings.regions) }
    }

    private mutating func keepWatch(_ trigger: Trigger) {
        let mode = context.settings.mode
        if case .track = run {
            watch(context.settings.regions)
            if !context.watches.isEmpty {
                // A watch needs every fix, so end a nap at once.
                if !status.wantsReceiver { step(.wake) }
            } else if hasWatched, mode != .track {
                // The last watch has been removed, and the track ran only for it. Go back to the configured mode.
                finish(.stop)
                if mode == .significant { start(trigger) }
            }
            hasWatched = !context.watches.isEmpty
        } else if context.regions.hasWatched, mode == .track {
            if status.isRunning { finish(.stop) }
            start(trigger)
        }
    }

    private mutating func watch(_ regions: [Region]) {
        context.watch(regions, isStarting: status.phase == .searching)
        if !context.watches.isEmpty { hasWatched = true }
    }

    private mutating func take(_ epoch: Epoch, receivedAt: Instant) {
        context.health.note(epoch)
        compass.note(epoch.compass, at: receivedAt)
        var position: Position?
        if let fix = epoch.fix, freshness.admits(fix.time, receivedAt: receivedAt, at: context.now) {
            position = Position(fix, uere: context.settings.uere, receivedAt: receivedAt)
        }
        let claim = context.warmUp.take(
            epoch, receivedAt: position?.receivedAt, at: context.now, settings: context.settings.forWarmUp)
        if let claim { position?.claim = claim }
        let heading = compass.heading(
            course: position?.fix.course, declination: context.settings.declination, at: receivedAt)
        position?.heading = heading
        step(.epoch(epoch, position, heading))
    }

    private mutating func finish(_ ending: Ending) {
        guard status.isTracking else { return step(.finish(ending)) }
        if ending != .shutDown { step(.finish(ending)) }
        // Only a stop by hand clears the alarms. After a shutdown their cause may remain, so they are left to resume.
        if ending == .stop { watch([]) } else { context.watches = [] }
        hasWatched = false
        context.motion = StayFinder()
        context.backlog.clear()
        run = .once(SingleFix())
        status = Status(phase: .idle)
        context.actions.append(.flush)
        if ending == .stop { context.report(.stopped) }
    }

    private mutating func step(_ step: Step) {
        switch run {
        case .once(var single):
            single.handle(step, &context)
            status = single.status
            run = .once(single)
        case .track(var tracker):
            tracker.handle(step, &context)
            status = tracker.status
            run = .track(tracker)
        case .significant(var changes):
            changes.handle(step, &context)
            status = changes.status
            run = .significant(changes)
        }
    }
}
