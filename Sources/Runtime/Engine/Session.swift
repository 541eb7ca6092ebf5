import Geo
import PinfixLocation
import PinfixMotion
import PinfixReceiver

/// One user's searches and tracks. It runs a `Locator`, and turns each of its reports into an `Event` with a time.
///
/// Its instants are by the source's clock, which is `source.time(at:)`. Its events have no address yet, because finding
/// one may have to wait for the disk: `AddressQueue` adds it.
package final class Session {
    package enum Action: Equatable, Sendable {
        case record(Event)
        /// Write the positions that have been deferred.
        case flush
        /// Tell the user of something that does not stop the search, such as a doubtful choice of source.
        case warn(Problem)

        package var event: Event? {
            if case .record(let event) = self { event } else { nil }
        }
    }

    /// Where things stand at one moment.
    package struct Snapshot {
        package let phase: Locator.Phase
        /// When the next retry, or the next search of mode `significant`, begins.
        package let nextWake: Instant?
        /// Why the last search failed, or why the track is lost.
        package let problem: Problem?
        /// The best fix of a search that is running, or the newest of a track.
        package let livePosition: Position?
        /// Someone who asks for a new fix must not be shown the old one as if it were the answer.
        package let hidesStoredPosition: Bool
    }

    /// What the locator has been told during one attempt. The source repeats both at every turn of the loop.
    private struct Told {
        let attempt: Int
        var poweredUp: Instant?
        var isReceiverWell: Bool = false
    }

    // These four are copied from the locator after each input, because they are asked for at every turn of the loop.
    package private(set) var status: Locator.Status
    private(set) var attempt: Int = 0
    private(set) var deadline: Instant?
    private var latest: Position?

    /// The number of the newest fix that the button asked for, or 0 if there was none.
    package var lastFixNumber: Int = 0
    var clock: EventClock
    /// Set while someone waits to hear whether the source can be opened at all.
    var failsIfUnreachable: Bool = false

    private var locator: Locator
    private var regionsInside: [String] = []
    private var problem: Problem?
    /// What started the search that is running, or that will run next without a `searching` event.
    private var searchTrigger: Trigger?
    private var hidesStoredPosition: Bool = false
    private var told: Told = Told(attempt: 0)

    init(_ locator: Locator, clock: EventClock) {
        self.locator = locator
        self.clock = clock
        status = locator.status
    }

    /// Why the NMEA that arrives gives no fix, when the sky is not the reason.
    package var refusal: Refusal? { locator.refusal }

    package var snapshot: Snapshot {
        var livePosition = status.isRunning ? latest : nil
        livePosition?.regions = status.isTracking ? regionsInside : []
        return Snapshot(
            phase: status.phase, nextWake: status.nextWake, problem: problem, livePosition: livePosition,
            hidesStoredPosition: hidesStoredPosition)
    }

    /// The newest fix of the present track, or the result of the last search. It is nil during a search, whose best fix
    /// is not final, and after a stop, when only the journal's last position counts.
    package var newestFix: Event? {
        guard status.phase != .searching, status.phase != .idle, let latest else { return nil }
        return event(for: latest)
    }

    /// Call this before resuming a track that a restart has cut off. Its open stay then goes on across the time off.
    package func resume(_ motion: StayFinder, at last: Event?) { locator.resume(motion, at: last?.place?.position) }

    /// A new mode counts from the next start.
    package func apply(_ settings: LocatorSettings) {
        locator.apply(settings)
        copyState()
    }

    /// What the time is, by the receiver if it has given one.
    package func time(at instant: Instant) -> EventClock.Reading { clock.time(at: instant) }

    /// Makes an event that does not come from the locator, such as a tag or a warning.
    package func event(_ kind: Event.Kind, at instant: Instant) -> Event { clock.event(kind, at: instant) }

    /// Makes a `position` event, to show or to tag a position that has no record of its own.
    package func event(for position: Position) -> Event { event(at: position, Event.Kind.position) }

    /// How long the wait for a steady position may still take, or nil if there is no such wait.
    package func warmUpLeft(at instant: Instant) -> Duration? {
        locator.warmUpEnd.map { max($0 - instant, .zero) }
    }

    /// More about the watch that `status.watch` describes. It is nil unless a watch is running.
    package func watchDetail(at instant: Instant) -> WatchDetail? { locator.watchDetail(at: instant) }

    /// Returns what the input calls for. `diagnosis` explains a search that fails, or a track that is lost.
    func handle(_ input: Locator.Input, at instant: Instant, diagnosis: @autoclosure () -> Diagnosis?) -> [Action] {
        guard isNews(input) else { return [] }
        var decisions: [Locator.Action] = []
        locator.handle(input, at: instant, actions: &decisions)
        copyState()
        if let latest { clock.set(to: latest.fix.time, at: latest.receivedAt) }
        var actions: [Action] = []
        for decision in decisions {
            switch decision {
            case .report(let report):
                actions.append(record(event(for: report, at: instant, diagnosis: diagnosis())))
            case .flush:
                actions.append(.flush)
                // The locator ends a track without a word when its log ends. A log that is at fault needs an error.
                if !status.isRunning, let diagnosis = diagnosis(), case .log = diagnosis {
                    actions.append(record(event(.error(Problem(diagnosis)), at: instant)))
                }
            }
        }
        return actions
    }

    /// Ends the search or the track with an error, because the source cannot be opened.
    func fail(with diagnosis: Diagnosis, at instant: Instant) -> [Action] {
        var actions = handle(.trouble(diagnosis.trouble), at: instant, diagnosis: diagnosis)
        actions += handle(.endOfInput, at: instant, diagnosis: diagnosis)
        // A search reports its own failure, but a track only ends.
        let hasError = actions.contains { $0.event?.name == .error }
        if !hasError { actions.append(record(event(.error(Problem(diagnosis)), at: instant))) }
        return actions
    }

    /// Filters out what the source repeats at every turn, so that the locator does no work for it.
    private func isNews(_ input: Locator.Input) -> Bool {
        switch input {
        case .poweredUp(let instant):
            guard status.wantsReceiver, told.poweredUp != instant else { return false }
            told.poweredUp = instant
        case .trouble(let trouble):
            guard status.wantsReceiver, trouble != nil || !told.isReceiverWell else { return false }
            told.isReceiverWell = trouble == nil
        default: break
        }
        return true
    }

    private func copyState() {
        (status, attempt, deadline, latest, regionsInside) = locator.summary
        if told.attempt != attempt { told = Told(attempt: attempt) }
    }

    /// Notes what the event means for the snapshot, and returns the action that records it.
    private func record(_ event: Event) -> Action {
        switch event.kind {
        case .lost(let cause): problem = cause
        case .error(let cause):
            problem = cause
            searchTrigger = .retry
        case .searching(let trigger):
            problem = nil
            searchTrigger = trigger
            if trigger != .boot, trigger != .map { hidesStoredPosition = true }
        case .tracking, .fix, .position, .found, .stopped: problem = nil
        case .paused, .resumed, .visit, .region, .alarm, .heading, .tag, .warning: break
        }
        if event.place != nil { hidesStoredPosition = false }
        lastFixNumber = event.fixNumber ?? lastFixNumber
        return .record(event)
    }

    private var originOfNextFix: FixOrigin {
        FixOrigin(trigger: searchTrigger, number: searchTrigger == .button ? lastFixNumber + 1 : nil)
    }

    private func event(for report: Report, at instant: Instant, diagnosis: Diagnosis?) -> Event {
        switch report {
        case .searching(let trigger): event(.searching(trigger), at: instant)
        case .tracking(let trigger, let mode): event(.tracking(trigger, mode), at: instant)
        case .stopped: event(.stopped, at: instant)
        case .alarm(let change, let alarm): event(.alarm(change, alarm), at: instant)
        case .failed(let cause, let took): event(.error(Problem(cause, after: took, diagnosis: diagnosis)), at: instant)
        case .lost(let trouble, let refusal):
            event(.lost(Problem(lostTo: trouble, refusal: refusal, diagnosis: diagnosis)), at: instant)
        case .fix(let position, let reason, let took):
            event(at: position) { .fix($0, reason: reason, took: took, origin: originOfNextFix) }
        case .position(let position): event(at: position, Event.Kind.position)
        case .found(let position): event(at: position, Event.Kind.found)
        case .paused(let position): event(at: position, Event.Kind.paused)
        case .resumed(let position): event(at: position, Event.Kind.resumed)
        case .visit(let position, let stay): event(at: position) { .visit($0, clock.dated(stay)) }
        case .region(let change, let region, let position): event(at: position) { .region(change, region, $0) }
        case .heading(let heading, let time?): clock.event(.heading(heading), stated: time)
        case .heading(let heading, nil): event(.heading(heading), at: instant)
        }
    }

    /// An event with a place takes the time of its fix.
    private func event(at position: Position, _ kind: (Place) -> Event.Kind) -> Event {
        let place = Place(position, address: nil, boot: clock.bootID)
        return clock.event(kind(place), stated: position.fix.time)
    }
}
