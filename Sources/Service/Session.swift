import Geo
import Linux
import Location
import Receiver

/// Feeds a locator from a source, and opens and closes the source as the locator wishes.
struct Session {
    /// Gets each action with its time and the source's diagnosis of that moment.
    typealias Performer = (Locator.Action, Instant, Diagnosis?) -> Void

    var locator: Locator
    private(set) var source: any EpochSource
    /// Someone is watching the sky, so a live port stays open between searches.
    var isWatched: Bool = false
    /// The attempt that the source is open for, or nil while it is closed.
    private var openFor: Int?
    private var isResting: Bool = false
    private var actions: [Locator.Action] = []

    init(locator: Locator, source: any EpochSource) {
        self.locator = locator
        self.source = source
    }

    var isRunning: Bool { locator.isTracking || locator.wantsReceiver }

    /// A paused track keeps the receiver awake, or each look would be a new start for it.
    var wantsPower: Bool { wantsSource || locator.phase == .paused }

    /// On the monotonic clock.
    func deadline(at now: Instant) -> Instant? {
        // A log's deadlines fall due as it is read, however long that takes.
        let own: Instant? = source.isLive || !isRunning ? locator.deadline : nil
        return Instant.earliest(own.map { now + ($0 - source.time(at: now)) }, source.deadline)
    }

    mutating func send(_ event: Locator.Event, at now: Instant, perform: Performer) {
        handle(event, at: source.time(at: now), perform: perform)
        matchSource(at: now)
    }

    mutating func advance(to now: Instant, poller: Poller, perform: Performer) {
        let source: any EpochSource = source
        source.advance(to: now, poller: poller) { event, time in
            // A log skips over the times at which a live loop would have woken.
            while !source.isLive, isRunning, let due = locator.deadline, due < time {
                handle(.tick, at: due, perform: perform)
            }
            // The rest of a log's last chunk is no business of the retries that follow a failed search.
            if source.isLive || isRunning { handle(event, at: time, perform: perform) }
        }
        matchSource(at: now)
        if let due = locator.deadline, due <= source.time(at: now) { send(.tick, at: now, perform: perform) }
    }

    mutating func replaceSource(with other: any EpochSource, at now: Instant) {
        source.close(.end(retry: nil), at: now)
        (source, openFor, isResting) = (other, nil, false)
        matchSource(at: now)
    }

    mutating func matchSource(at now: Instant) {
        if wantsSource {
            guard openFor != locator.attempt else { return }
            (openFor, isResting) = (locator.attempt, false)
            source.open(at: now)
        } else if openFor != nil || (isResting && !locator.isTracking) {
            let pause: Duration? = locator.nextWake.map { $0 - source.time(at: now) }
            let rest: Rest = locator.phase == .paused ? .nap : pause.map(Rest.sleep) ?? .nap
            source.close(locator.isTracking ? rest : .end(retry: pause), at: now)
            (openFor, isResting) = (nil, locator.isTracking)
        }
    }

    private var wantsSource: Bool { locator.wantsReceiver || (isWatched && source.isLive) }

    private mutating func handle(_ event: Locator.Event, at time: Instant, perform: Performer) {
        locator.handle(event, at: time, actions: &actions)
        guard !actions.isEmpty else { return }
        for action in actions { perform(action, time, source.diagnosis) }
        actions.removeAll(keepingCapacity: true)
    }
}
