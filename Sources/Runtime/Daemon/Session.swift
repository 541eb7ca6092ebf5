import Geo
import PinfixLinux
import PinfixLocation
import PinfixReceiver

/// Feeds a locator from a source, and opens and closes the source as the locator wishes.
final class Session {
    /// Gets each action with its time and the source's diagnosis of that moment.
    typealias Performer = (Locator.Action, Instant, Diagnosis?) -> Void

    /// What the loop asks on every turn. A locator is large, and each question put to it would copy it.
    struct Outlook {
        let wantsReceiver: Bool
        let isTracking: Bool
        let attempt: Int
        let phase: Locator.Phase
        let deadline: Instant?
        let latestFix: (time: Timestamp, receivedAt: Instant)?

        init(_ locator: Locator) {
            wantsReceiver = locator.wantsReceiver
            isTracking = locator.isTracking
            attempt = locator.attempt
            phase = locator.phase
            deadline = locator.deadline
            latestFix = locator.latest.map { ($0.fix.time, $0.receivedAt) }
        }
    }

    var locator: Locator { didSet { outlook = Outlook(locator) } }
    private(set) var outlook: Outlook
    private(set) var source: any EpochSource
    /// Someone is watching the sky, so a live port stays open between searches.
    var isWatched: Bool = false
    /// The attempt that the source is open for, or nil while it is closed.
    private var openFor: Int?
    private var isResting: Bool = false
    private var actions: [Locator.Action] = []
    /// The latest event, if it was about trouble. A source repeats that on every turn.
    private var knownTrouble: ReceiverTrouble??

    init(locator: Locator, source: any EpochSource) {
        self.locator = locator
        self.source = source
        outlook = Outlook(locator)
    }

    var isRunning: Bool { outlook.isTracking || outlook.wantsReceiver }

    /// A paused track keeps the receiver awake, or each look would be a new start for it.
    var wantsPower: Bool { wantsSource || outlook.phase == .paused }

    /// On the monotonic clock.
    func deadline(at now: Instant) -> Instant? {
        // A log's deadlines fall due as it is read, however long that takes.
        let own = source.isLive || !isRunning ? outlook.deadline : nil
        return Instant.earliest(own.map { now + ($0 - source.time(at: now)) }, source.deadline)
    }

    func send(_ event: Locator.Event, at now: Instant, perform: Performer) {
        handle(event, at: source.time(at: now), perform: perform)
        matchSource(at: now)
    }

    func advance(to now: Instant, poller: Poller, perform: Performer) {
        let source = source
        source.advance(to: now, poller: poller) { event, time in
            // A log skips over the times at which a live loop would have woken.
            while !source.isLive, isRunning, let due = outlook.deadline, due < time {
                handle(.tick, at: due, perform: perform)
            }
            // The rest of a log's last chunk is no business of the retries that follow a failed search.
            if source.isLive || isRunning { handle(event, at: time, perform: perform) }
        }
        matchSource(at: now)
        if let due = outlook.deadline, due <= source.time(at: now) { send(.tick, at: now, perform: perform) }
    }

    func replaceSource(with other: any EpochSource, at now: Instant) {
        source.close(.end(retry: nil), at: now)
        source = other
        openFor = nil
        isResting = false
        matchSource(at: now)
    }

    func matchSource(at now: Instant) {
        if wantsSource {
            guard openFor != outlook.attempt else { return }
            openFor = outlook.attempt
            isResting = false
            source.open(at: now)
        } else if openFor != nil || (isResting && !outlook.isTracking) {
            let pause = locator.nextWake.map { $0 - source.time(at: now) }
            let rest = outlook.phase == .paused ? .nap : pause.map(Rest.sleep) ?? .nap
            source.close(outlook.isTracking ? rest : .end(retry: pause), at: now)
            openFor = nil
            isResting = outlook.isTracking
        }
    }

    private var wantsSource: Bool { outlook.wantsReceiver || (isWatched && source.isLive) }

    private func handle(_ event: Locator.Event, at time: Instant, perform: Performer) {
        if case .trouble(let trouble) = event {
            guard knownTrouble != .some(trouble) else { return }
            knownTrouble = .some(trouble)
        } else {
            knownTrouble = nil
        }
        locator.handle(event, at: time, actions: &actions)
        guard !actions.isEmpty else { return }
        for action in actions { perform(action, time, source.diagnosis) }
        actions.removeAll(keepingCapacity: true)
    }
}
