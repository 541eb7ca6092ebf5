import Geo
import PinfixJournal
import PinfixLocation

/// Decides which event one hook is run for next, when a run is tried again, and when a run must make way for an alarm.
struct HookSchedule {
    /// `alarm`, `silenced` and `cleared` wait in a lane of their own, which goes first.
    enum Lane: CaseIterable, Sendable {
        case alarms, records
    }

    /// A wait that doubles with each failure.
    private struct Backoff {
        private(set) var due: Instant = .zero
        private var wait: Duration = .seconds(1)

        mutating func fail(at now: Instant, longestWait: Duration) {
            due = now + min(wait, longestWait)
            wait = min(wait * 2, longestWait)
        }
    }

    private struct LaneState {
        var backlog: Backlog
        var backoff: Backoff = Backoff()
        var health: HookHealth = HookHealth()
    }

    private struct Run {
        var event: Event
        /// Nil for one of the `repeats`.
        var lane: Lane?
        /// When the run is killed, because something more urgent waits.
        var cutOff: Instant?
    }

    /// A failed alarm is tried again well within half a minute.
    private static let longestAlarmWait: Duration = .seconds(15)
    /// A try costs little, and a van may be within reach of a network for only a few minutes.
    private static let longestWait: Duration = .seconds(60)
    /// How long a run for an alarm may go on once the alarm is over. It may be sounding in a loop.
    private static let alarmGrace: Duration = .seconds(1)
    /// How long a run for another record may hold up an alarm. It is longer, because that record is then run twice.
    private static let recordGrace: Duration = .seconds(2)

    /// The events that the hook is run for. Nil means all.
    var wanted: [Event.Name]?

    /// In a command that replays a log nothing is urgent, so all events keep their order.
    private let keepsOrder: Bool
    private var alarms: LaneState
    private var records: LaneState
    private var sounding: SoundingAlarms = SoundingAlarms()
    /// The events that the hook has failed on and that still hold: sounding alarms, or else the last one's end.
    private var repeats: [Event] = []
    private var repeatBackoff: Backoff = Backoff()
    private var run: Run?
    /// Set while the hook is being wound up. A try that is due after `deadline` is not waited for.
    private var end: (deadline: Instant, patience: Duration)?
    private var hasWarnedOfDropping: Bool = false
    private var warnings: [String] = []

    init(backlog: Backlog, keepsOrder: Bool) {
        self.keepsOrder = keepsOrder
        alarms = LaneState(backlog: backlog)
        records = LaneState(backlog: backlog)
    }

    subscript(lane: Lane) -> Backlog {
        get { self[state: lane].backlog }
        _modify { yield &self[state: lane].backlog }
    }

    private subscript(state lane: Lane) -> LaneState {
        get { lane == .alarms ? alarms : records }
        // This changes the lane in place. A setter would copy its waiting events each time.
        _modify {
            switch lane {
            case .alarms: yield &alarms
            case .records: yield &records
            }
        }
    }

    var fault: HookFault? { alarms.health.fault ?? records.health.fault }

    var isSounding: Bool { !sounding.events.isEmpty }

    /// Each goes on from the hook's name, as in "The hook 'siren' …".
    mutating func takeWarnings() -> [String] {
        defer { warnings = [] }
        return warnings
    }

    // MARK: Events

    /// Returns nil if the hook is not run for such events.
    func lane(for name: Event.Name) -> Lane? {
        guard wanted?.contains(name) ?? true else { return nil }
        return name.isUrgent && !keepsOrder ? .alarms : .records
    }

    mutating func add(_ event: Event) {
        if let region = event.alarmRegion { return add(event, ofRegion: region) }
        if let lane = lane(for: event.name) { self[lane].add(event) }
    }

    /// Adds an event from the run before. If it is an alarm that still holds, the service raises that anew.
    mutating func add(rescued event: Event) {
        if let lane = lane(for: event.name) { self[lane].add(event, isRescued: true) }
    }

    /// A hook has one siren for all regions. So the end of one alarm is held back until no other is sounding.
    private mutating func add(_ event: Event, ofRegion region: String) {
        guard let alarmLane = lane(for: .alarm) else {
            if let lane = lane(for: event.name) { self[lane].add(event) }
            return
        }
        sounding.take(event)
        repeats.removeAll { $0.alarmRegion == region || $0.endsSound }
        if event.name == .alarm { self[alarmLane].removeWaiting { $0.isHeld && $0.event.alarmRegion == region } }
        if !isSounding { self[alarmLane].release() }
        if let lane = lane(for: event.name) { self[lane].add(event, isHeld: event.endsSound && isSounding) }
        alarms.backoff = Backoff()
        if repeats.isEmpty { repeatBackoff = Backoff() }
    }

    mutating func note(_ stored: StoredLine) {
        let itsLane = stored.name.flatMap(lane)
        for lane in Lane.allCases { self[lane].note(stored, isWanted: lane == itsLane) }
    }

    // MARK: Runs

    /// When `begin` will next have an event, if no new one comes. Nil if there is none in memory.
    var nextTry: Instant? { Instant.earliest(nextLaneTry, nextRepeat) }

    /// The lane whose turn it is. Other records wait while an alarm does, or they would arrive before it.
    private var nextLane: Lane { alarms.backlog.isEmpty ? .records : .alarms }

    private var nextLaneTry: Instant? {
        let state = self[state: nextLane]
        guard !state.backlog.isEmpty, !state.backlog.needsReading else { return nil }
        // What is in the journal can wait for the next start.
        if end != nil, state.backlog.isBehind { return nil }
        return unlessTooLate(state.backoff.due)
    }

    private var nextRepeat: Instant? {
        repeats.isEmpty || !alarms.backlog.isEmpty ? nil : unlessTooLate(repeatBackoff.due)
    }

    private func unlessTooLate(_ due: Instant) -> Instant? { due <= end?.deadline ?? due ? due : nil }

    /// Returns the event to run the hook for now, if any. Call `finish` or `interrupt` before calling it again.
    mutating func begin(at now: Instant) -> Event? {
        let lane = nextLane
        if let due = nextRepeat, due <= now {
            run = Run(event: repeats.removeFirst())
        } else if let due = nextLaneTry, due <= now, let event = self[lane].first() {
            run = Run(event: event, lane: lane)
        }
        warnOfDropping()
        return run?.event
    }

    /// Returns when to ask again. If that is not after `now`, the run must be killed, and `interrupt` called.
    mutating func cutOff(at now: Instant) -> Instant? {
        guard let run else { return nil }
        if let cutOff = run.cutOff { return cutOff }
        if run.lane == .records {
            guard let due = nextLane == .alarms ? nextLaneTry : nextRepeat else { return nil }
            guard due <= now else { return due }
            self.run?.cutOff = now + Self.recordGrace
        } else if run.lane == nil || !wantsEveryEvent {
            // The run makes way if the siren is to be switched the other way.
            let isOverruled = alarms.backlog.contains { $0.endsSound != run.event.endsSound }
            if isOverruled { self.run?.cutOff = now + Self.alarmGrace }
        }
        return self.run?.cutOff
    }

    /// Such a hook sends messages, so its first run for an alarm may end with 75 yet, and is not cut short.
    private var wantsEveryEvent: Bool { alarms.backlog.losesNothing || records.backlog.losesNothing }

    /// Notes that the run was killed at its `cutOff`. An ordinary record will be tried again.
    mutating func interrupt(at now: Instant) {
        guard let run = run.take(), run.lane != .records else { return }
        if run.lane == .alarms { alarms.backlog.finishFirst() }
        // The hook would sound just as long for each of the other alarms that are over.
        alarms.backlog.removeWaiting { [sounding] in $0.event.name == .alarm && !sounding.events.contains($0.event) }
        repeatIfInForce(run.event, at: now)
    }

    mutating func finish(_ ending: HookEnding, at now: Instant) {
        guard let run = run.take() else { return }
        let lane = run.lane ?? .alarms
        if let fault = self[state: lane].health.take(ending, of: run.event) { warnings.append(fault.predicate) }
        if run.lane != nil, isToBeTriedLater(ending, in: lane) {
            let longestWait = lane == .alarms ? Self.longestAlarmWait : Self.longestWait
            self[lane].keepEverything()
            self[state: lane].backoff.fail(at: now, longestWait: longestWait)
            return
        }
        if run.lane != nil {
            self[lane].finishFirst()
            self[state: lane].backoff = Backoff()
            if let patience = end?.patience, patience > .zero { end?.deadline = now + patience }
        }
        if self[lane].isEmpty { self[state: lane].health.noteCaughtUp() }
        switch (lane, ending) {
        // If the hook had been waiting for a network, it is back.
        case (.alarms, .success): records.backoff = Backoff()
        case (.alarms, .timedOut):
            // The hook may sound for as long as it runs, so the silence must not grow.
            repeatBackoff = Backoff()
            repeatIfInForce(run.event, at: now)
        case (.alarms, _): repeatIfInForce(run.event, at: now)
        case (.records, .timedOut) where end != nil:
            // Waiting for a hook that hangs on each position could hold up the end for hours.
            if records.backlog.removeWaiting(where: { $0.event.name.isRoutine }) { records.backlog.hasDropped = true }
        case (.records, _): break
        }
    }

    /// A hook that wants every record passes one over only by its own exit status. Otherwise a network that hangs, or a
    /// program that is missing for a moment, would cost it its whole backlog.
    private func isToBeTriedLater(_ ending: HookEnding, in lane: Lane) -> Bool {
        if case .exited = ending { return ending == .tryLater }
        return lane == .records && records.backlog.losesNothing
    }

    private mutating func repeatIfInForce(_ event: Event, at now: Instant) {
        let isInForce = event.endsSound ? !isSounding && alarms.backlog.isEmpty : sounding.events.contains(event)
        guard isInForce else { return }
        repeats.append(event)
        repeatBackoff.fail(at: now, longestWait: event.endsSound ? Self.longestWait : Self.longestAlarmWait)
    }

    /// There is one warning until the hook has caught up, or it would get one for each record that it takes.
    private mutating func warnOfDropping() {
        let hasDropped = alarms.backlog.hasDropped || records.backlog.hasDropped
        if hasDropped, !hasWarnedOfDropping {
            warnings.append("is too slow, so it misses some records. Check 'on-event'.")
        }
        hasWarnedOfDropping = (hasWarnedOfDropping || hasDropped) && !records.backlog.isEmpty
        alarms.backlog.hasDropped = false
        records.backlog.hasDropped = false
    }

    // MARK: Reloads and the end

    /// Makes every try due at once, since the user may just have mended the hook. It also undoes `windUp`.
    mutating func refresh() {
        end = nil
        alarms.backoff = Backoff()
        records.backoff = Backoff()
        repeatBackoff = Backoff()
    }

    /// From now on, the hook is waited for only until it has made no progress for `patience`.
    mutating func windUp(patience: Duration, at now: Instant) {
        if patience > .zero { refresh() }
        end = (now + patience, patience)
    }
}
