import Geo
import PinfixLinux
import PinfixLocation
import PinfixReceiver
import PinfixText

/// One user's searches and tracks on an engine. It runs a locator, and makes an `Event` of each of its reports.
package final class Session {
    /// Where things stand at one moment.
    package struct Snapshot {
        package let phase: Locator.Phase
        package let nextWake: Instant?
        /// Why the last search failed, or why the track is lost.
        package let problem: Problem?
        /// The fix in hand of a search or a track that runs.
        fileprivate let latest: Position?
        fileprivate let lastPosition: Event?
    }

    package var onEvent: (Event) -> Void = { _ in }
    /// Called when the positions that the settings defer are due to be written.
    package var onFlush: () -> Void = {}
    /// The newest event with a place, from this run or an earlier one.
    package private(set) var lastPosition: Event?
    // The locator's own, kept here since it is large and would be copied for each question.
    package private(set) var status: Locator.Status
    private(set) var attempt: Int = 0
    private(set) var deadline: Instant?
    private var latest: Position?
    private var regionsInside: [String] = []

    private unowned let engine: Engine
    private var locator: Locator
    private var clock: EventClock
    private var problem: Problem?
    /// A new search shows no fix but its own.
    private var showsLastPosition: Bool = true
    /// Set while someone waits to hear whether the receiver can be reached at all.
    private var awaitsSource: Bool = false
    /// What this attempt has been told already. Both seldom change, and are asked about at each turn.
    private var told: (attempt: Int, poweredUp: Instant?, isWell: Bool) = (0, nil, false)
    private var actions: [Locator.Action] = []

    init(on engine: Engine, settings: LocatorSettings, lastPosition: Event?, resumes: Bool) {
        self.engine = engine
        self.lastPosition = lastPosition
        locator = Locator(settings: settings, resumingAt: resumes ? lastPosition?.place?.position : nil)
        status = locator.status
        clock = EventClock(engine.clock, after: engine.source.isLive ? lastPosition : nil)
    }

    package var refusal: Refusal? { locator.refusal }

    package var snapshot: Snapshot {
        var latest = status.isRunning ? latest : nil
        latest?.regions = status.isTracking ? regionsInside : []
        return Snapshot(
            phase: status.phase, nextWake: status.nextWake, problem: problem, latest: latest,
            lastPosition: showsLastPosition ? lastPosition : nil)
    }

    /// The position to show for a snapshot. Its address is looked up only now.
    package func position(in snapshot: Snapshot) -> Event? {
        snapshot.latest.map { event(.position(place($0)), stated: $0.fix.time) } ?? snapshot.lastPosition
    }

    package func send(_ input: Locator.Input, at now: Instant) {
        handle(input, at: engine.source.time(at: now))
        engine.updateSource(at: now)
    }

    /// Starts for someone who is waiting, and wants to hear of a missing device now and not at the timeout.
    package func startOrFail(at now: Instant) {
        send(.start(.command), at: now)
        awaitsSource = true
        failIfUnreachable(at: now)
    }

    /// A connection takes a moment to succeed or fail.
    func failIfUnreachable(at now: Instant) {
        guard awaitsSource else { return }
        if case .link(_, .connecting)? = engine.diagnosis { return }
        awaitsSource = false
        guard status.isRunning, let diagnosis = engine.diagnosis, diagnosis.preventsListening else { return }
        let wasTracking = status.isTracking
        send(.trouble(diagnosis.trouble), at: now)
        send(.endOfInput, at: now)
        if wasTracking, engine.source.isLive { emit(event(.error(Problem(diagnosis)), at: now)) }
    }

    /// A new mode counts from the next start.
    package func apply(_ settings: LocatorSettings) {
        locator.apply(settings)
        copyState()
    }

    package func time(at now: Instant) -> EventClock.Reading {
        clock.time(at: engine.source.time(at: now), isLive: engine.source.isLive)
    }

    /// An event that happens now, and is not the locator's.
    package func event(_ kind: Event.Kind, at now: Instant) -> Event {
        clock.event(kind, at: engine.source.time(at: now), isLive: engine.source.isLive)
    }

    /// How long the wait for a steady position may still take, while there is one.
    package func warmUpLeft(at now: Instant) -> Duration? {
        locator.warmUpEnd.map { max($0 - engine.source.time(at: now), .zero) }
    }

    /// Tags the last fix with a name made from the time, such as `2026-12-25-081403`.
    ///
    /// Returns false, and tags nothing, unless that fix is final and was still fresh when the tag was `asked` for.
    package func tagCurrentFix(asked: Instant, at now: Instant) -> Bool {
        switch status.phase {
        case .searching, .lost, .failed: return false
        case .idle, .done, .tracking, .paused: break
        }
        let current = latest.map { event(.position(place($0)), stated: $0.fix.time) }
        guard let fix = current ?? lastPosition, let place = fix.place else { return false }
        guard
            !engine.source.isLive && current != nil
                || !Age(
                    of: fix,
                    at: Moment(
                        instant: max(asked, place.position.receivedAt), wall: engine.clock.wall,
                        bootID: engine.clock.bootID)
                ).isStale
        else { return false }
        onEvent(event(.tag(Tag(name: time(at: now).value.asName, on: place, at: fix.time), .add), at: now))
        return true
    }

    func note(poweredUp instant: Instant, at now: Instant) {
        guard status.wantsReceiver, told.poweredUp != instant else { return }
        told.poweredUp = instant
        handle(.poweredUp(instant), at: now)
    }

    func note(_ trouble: ReceiverTrouble?, at now: Instant) {
        guard status.wantsReceiver, trouble != nil || !told.isWell else { return }
        told.isWell = trouble == nil
        handle(.trouble(trouble), at: now)
    }

    func handle(_ input: Locator.Input, at time: Instant) {
        locator.handle(input, at: time, actions: &actions)
        copyState()
        if let latest { clock.set(to: latest.fix.time, at: latest.receivedAt) }
        for action in actions {
            switch action {
            case .report(let report): emit(event(for: report, at: time))
            case .flush:
                onFlush()
                // A track says nothing when its log ends, unless the log is at fault.
                if let diagnosis = engine.diagnosis, case .log = diagnosis, !status.isRunning {
                    emit(clock.event(.error(Problem(diagnosis)), at: time, isLive: false))
                }
            }
        }
        actions.removeAll(keepingCapacity: true)
    }

    private func copyState() {
        (status, attempt, deadline, latest, regionsInside) = locator.summary
        if told.attempt != attempt { told = (attempt, nil, false) }
    }

    private func emit(_ event: Event) {
        switch event.kind {
        case .error(let cause), .lost(let cause): problem = cause
        case .searching(let trigger), .tracking(let trigger, _):
            engine.addresses.forget()
            problem = nil
            if event.name == .searching, trigger != .boot { showsLastPosition = false }
        case .fix, .position, .found, .stopped: problem = nil
        case .paused, .resumed, .visit, .region, .alarm, .heading, .tag, .warning: break
        }
        if event.place != nil {
            lastPosition = event
            showsLastPosition = true
        }
        onEvent(event)
        if event.name == .searching || event.name == .tracking {
            engine.addresses.newWarnings().forEach(engine.onWarning)
        }
    }

    private func event(for report: Report, at time: Instant) -> Event {
        let isLive = engine.source.isLive
        func now(_ kind: Event.Kind) -> Event { clock.event(kind, at: time, isLive: isLive) }
        func at(_ position: Position, _ kind: (Place) -> Event.Kind) -> Event {
            event(kind(place(position)), stated: position.fix.time)
        }
        switch report {
        case .searching(let trigger): return now(.searching(trigger))
        case .tracking(let trigger, let mode): return now(.tracking(trigger, mode))
        case .stopped: return now(.stopped)
        case .alarm(let change, let alarm): return now(.alarm(change, alarm))
        case .failed(let cause, let took):
            return now(.error(Problem(cause, after: took, diagnosis: engine.diagnosis)))
        case .lost(let trouble, let refusal):
            return now(.lost(Problem(lostTo: trouble, refusal: refusal, diagnosis: engine.diagnosis)))
        case .fix(let position, let reason, let took): return at(position) { .fix($0, reason: reason, took: took) }
        case .position(let position): return at(position, Event.Kind.position)
        case .found(let position): return at(position, Event.Kind.found)
        case .paused(let position): return at(position, Event.Kind.paused)
        case .resumed(let position): return at(position, Event.Kind.resumed)
        case .visit(let position, let stay): return at(position) { .visit($0, isLive ? clock.dated(stay) : stay) }
        case .region(let change, let region, let position): return at(position) { .region(change, region, $0) }
        case .heading(let heading, let stated):
            return stated.map { event(.heading(heading), stated: $0) } ?? now(.heading(heading))
        }
    }

    private func event(_ kind: Event.Kind, stated time: Timestamp) -> Event {
        let time = clock.dated(time, isLive: engine.source.isLive)
        return Event(kind, at: time.value, isClockUnsynced: time.isUnsynced)
    }

    private func place(_ position: Position) -> Place {
        let address = engine.addresses.address(of: position)
        return Place(position, address: address, boot: engine.source.isLive ? engine.clock.bootID : nil)
    }
}

extension Timestamp {
    fileprivate var asName: String {
        let seconds = Int(millisecondOfDay) / 1000
        var name = TextBuffer()
        if let (year, month, day) = date?.parts {
            for part in [year, month, day] {
                name.append(part, width: 2)
                name.append(ascii: "-")
            }
        }
        for part in [seconds / 3600, seconds / 60 % 60, seconds % 60] { name.append(part, width: 2) }
        return name.string
    }
}
