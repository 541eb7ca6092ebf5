import Geo

/// Every decision about searching and tracking. It reads no clock and does no I/O: inputs go in, actions come out.
package struct Locator {
    package enum Input: Sendable {
        /// Does nothing while a search or a track is running.
        case start(Trigger)
        case press, stop
        /// Begins or ends the track that watched regions call for. Send it after a start of the program or a reload.
        /// The alarms are those that stood when the program last ended.
        case keepWatch(Trigger, resuming: [Alarm] = [])
        /// A fix is wanted now, whatever the mode. It starts no track.
        case locate
        /// When the receiver was last powered or woken, as far as is known.
        case poweredUp(Instant)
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

    package struct Status: Equatable, Sendable {
        package var phase: Phase
        /// Whether a track is running, in either mode.
        package var isTracking: Bool = false
        /// Whether the port should be open.
        package var wantsReceiver: Bool = false
        /// When a retry or the next search of mode `significant` begins.
        package var nextWake: Instant?
        /// Nil unless a region is to be watched.
        package var watch: WatchState?
        var deadline: Instant?

        /// Whether a search or a track is under way.
        package var isRunning: Bool { isTracking || wantsReceiver }
    }

    /// What is running. A single search is also what rests between runs, as it holds their outcome.
    private enum Run {
        case once(SingleFix)
        case track(Tracker)
        case significant(SignificantChanges)
    }

    /// Grows each time `wantsReceiver` turns true.
    package private(set) var attempt: Int = 0
    /// Kept beside the run, which is large and would be copied for each question.
    package private(set) var status: Status = Status(phase: .idle)

    private var context: Context
    private var run: Run = .once(SingleFix())
    private var freshness: FreshnessFilter = FreshnessFilter(openedAt: .zero)
    private var compass: Compass = Compass()
    private var deferral: Deferral = Deferral()
    /// Whether the track that runs has kept a watch, and so may be running only for that.
    private var hasWatched: Bool = false

    /// `last` is where a track was before a restart, with the regions that held it.
    package init(settings: LocatorSettings, resumingAt last: Position? = nil) {
        context = Context(settings: settings, regions: RegionMonitor(settings.regions, resumingAt: last))
    }

    /// When to send `.tick`.
    package var deadline: Instant? {
        Instant.earliest(Instant.earliest(status.deadline, context.watchDeadline), deferral.deadline(context.settings))
    }

    /// The best fix of a search, or the newest of a track.
    package var latest: Position? { context.latest }

    /// When the wait for a steady position ends at the latest, while there is one.
    package var warmUpEnd: Instant? {
        guard status.wantsReceiver, let end = context.warmUp.end(context.settings) else { return nil }
        if case .track = run { return context.warmUp.isStarting ? end : nil }
        return Instant.earliest(end, status.deadline)
    }

    /// Why the NMEA that arrives gives no fix, when the sky is not the reason.
    package var refusal: Refusal? { context.health.refusal }

    /// The regions that hold the receiver, as the reports so far have it.
    package var regionsInside: [String] { context.regions.inside }

    /// All that is asked at each turn of the loop, in one call.
    package var summary: (status: Status, attempt: Int, deadline: Instant?, latest: Position?, regionsInside: [String])
    {
        (status, attempt, deadline, latest, regionsInside)
    }

    /// Takes new settings. A new mode counts from the next start.
    package mutating func apply(_ settings: LocatorSettings) {
        context.settings = settings
        context.regions.replace(with: settings.regions)
    }

    /// Appends what the input calls for to `actions`.
    package mutating func handle(_ input: Input, at now: Instant, actions: inout [Action]) {
        let first = actions.count
        let before = status
        context.now = now
        swap(&actions, &context.actions)
        dispatch(input)
        context.reviewAlarms()
        status.watch = context.watchState
        swap(&actions, &context.actions)
        if status.wantsReceiver, !before.wantsReceiver {
            // A nap leaves the receiver running, and is too short for a wait.
            if before.phase != .paused { context.warmUp.beginSearch(at: now) }
            attempt += 1
            freshness = FreshnessFilter(openedAt: now)
            context.health = ReceiverHealth()
        }
        for index in first..<actions.count { deferral.note(actions[index], at: now, settings: context.settings) }
        if deferral.isDue(at: now, settings: context.settings) { actions.append(.flush) }
    }

    private mutating func dispatch(_ input: Input) {
        switch input {
        case .start(let trigger): if !status.isRunning { start(trigger) }
        // A sleepy hand must not be able to end a watch.
        case .press where !context.watches.isEmpty: context.silenceAlarms()
        case .keepWatch(let trigger, let alarms):
            keepWatch(trigger)
            context.resume(alarms)
        case .press: if status.isRunning { finish(.stop) } else { start(.button) }
        case .locate: if !status.wantsReceiver { step(status.isTracking ? .wake : .start(.button)) }
        case .poweredUp(let instant):
            if status.wantsReceiver { context.warmUp.notePowerUp(at: instant, now: context.now) }
        case .stop: finish(.stop)
        case .shutDown: finish(.shutDown)
        case .endOfInput: finish(.endOfInput)
        case .trouble(let trouble): context.health.note(trouble)
        case .tick: step(.tick)
        case .epoch(let epoch, let receivedAt):
            if status.wantsReceiver, let deadline, deadline < receivedAt { step(.tick) }
            if status.wantsReceiver { take(epoch, receivedAt: receivedAt) }
        }
    }

    private mutating func start(_ trigger: Trigger) {
        switch context.settings.mode {
        case .once: break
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
                if !status.wantsReceiver { step(.wake) }
            } else if hasWatched, mode != .track {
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
        context.warmUp.take(epoch, position: &position, at: context.now, settings: context.settings)
        let heading = compass.heading(
            course: position?.fix.course, declination: context.settings.declination, at: receivedAt)
        position?.heading = heading
        step(.epoch(epoch, position, heading))
    }

    private mutating func finish(_ ending: Ending) {
        guard status.isTracking else { return step(.finish(ending)) }
        if ending != .shutDown { step(.finish(ending)) }
        // Only a stop by hand ends an alarm. Otherwise its cause may well remain.
        if ending == .stop { watch([]) } else { context.watches = [] }
        hasWatched = false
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

/// Why a search or a track is made to end.
enum Ending {
    case stop, shutDown, endOfInput
}

/// What the locator passes to the mode that is running.
enum Step {
    case start(Trigger)
    /// With its position if that is fresh. The heading is the epoch's own: a compass gives one with no fix.
    case epoch(Epoch, Position?, Heading?)
    case tick
    /// Ends a track's rest before its time.
    case wake
    case finish(Ending)
}

/// What outlives a search or a track, and what every mode needs while it handles an event.
struct Context {
    var settings: LocatorSettings
    var regions: RegionMonitor
    /// Empty unless a track runs.
    var watches: [AnchorWatch] = []
    var health: ReceiverHealth = ReceiverHealth()
    var warmUp: WarmUp = WarmUp()
    var latest: Position?
    var now: Instant = .zero
    /// The caller's own array, on loan for the length of one event.
    var actions: [Locator.Action] = []

    mutating func report(_ report: Report) { actions.append(.report(report)) }

    /// The position with the names of the regions that it lies in.
    func named(_ position: Position) -> Position {
        var named = position
        named.regions = regions.inside
        return named
    }

    mutating func reportCrossings(at position: Position) {
        for (change, region) in regions.move(to: position, skipsWatched: !watches.isEmpty) {
            report(.region(change, region, named(position)))
        }
    }

    mutating func report(_ visit: Visit?) {
        guard let visit else { return }
        var place = visit.place
        // The visit is known only once it is left, so the regions of the moment are not its own.
        place.regions = regions.names(around: place.fix.coordinate)
        report(.visit(place, visit.stay))
    }
}
