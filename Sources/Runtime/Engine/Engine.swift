import Geo
import PinfixLinux
import PinfixLocation
import PinfixReceiver

/// Joins one source of epochs to the sessions that search and track by it, for the service, the commands and PinfixKit.
///
/// The source is open while anyone needs it. The engine reads no clock, and knows no GPIO, record or settings file.
package final class Engine {
    private enum Port: Equatable {
        case closed
        /// Closed for a while, by a track that goes on.
        case resting
        /// Each new attempt opens it anew, which discards what has waited.
        case open(attempt: Int)

        var isOpen: Bool { self != .closed && self != .resting }
    }

    package private(set) var source: any EpochSource
    package var addresses: AddressCache
    /// Someone watches the sky or shares the receiver, so a live port stays open between searches.
    package var isWatched: Bool = false
    /// Whether the receiver's power follows `wantsPower`.
    package var switchesPower: Bool = false
    /// Gets each epoch that has kept pace, with the time of its arrival.
    package var onEpoch: (Epoch, Instant) -> Void = { _, _ in }
    package var onTraffic: ((Traffic) -> Void)? { didSet { source.onTraffic = onTraffic } }
    package var onWarning: (Problem) -> Void = { _ in }
    package let clock: any SystemClock
    private var sessions: [Session] = []
    private var port: Port = .closed
    private var pace: PaceCheck = PaceCheck()
    /// The monotonic clock begins when the board comes up, and its receiver with it.
    private var poweredAt: Instant = .zero
    private var isPowered: Bool = false
    private var hasWarned: Bool = false

    package init(source: any EpochSource, addresses: AddressCache, clock: any SystemClock) {
        self.source = source
        self.addresses = addresses
        self.clock = clock
    }

    /// A paused track keeps the receiver awake, or each look would be a new start for it.
    package var wantsPower: Bool { wantsSource || sessions.contains { $0.status.phase == .paused } }

    /// When the receiver was last powered or woken, as far as is known.
    package var startedAt: Instant { max(poweredAt, source.startedAt ?? .zero) }

    /// Why no current NMEA arrives, or nil while it does.
    package var diagnosis: Diagnosis? {
        if let diagnosis = source.diagnosis { return diagnosis }
        guard let fault = pace.fault, let path = source.link?.path else { return nil }
        return fault == .standsStill ? .frozen(path) : .outOfPace(path)
    }

    /// `lastPosition` is from an earlier run. If that was a track, `resumes` takes the state of the regions from it.
    package func addSession(_ settings: LocatorSettings, lastPosition: Event? = nil, resumes: Bool = false) -> Session {
        let session = Session(on: self, settings: settings, lastPosition: lastPosition, resumes: resumes)
        sessions.append(session)
        return session
    }

    package func remove(_ session: Session, at now: Instant) {
        sessions.removeAll { $0 === session }
        updateSource(at: now)
    }

    package func replaceSource(with other: any EpochSource, at now: Instant) {
        source.close(.end(retry: nil), at: now)
        source = other
        source.onTraffic = onTraffic
        hasWarned = false
        port = .closed
        updateSource(at: now)
    }

    /// A log can wait for whoever takes the events, and does while they are `busy`. A receiver cannot.
    package func watch(with poller: inout Poller, at now: Instant, busy: Bool = false) {
        updateSource(at: now)
        if source.isLive || !busy { source.watch(with: &poller) }
        // A log's deadlines fall due as it is read, however long that takes.
        for session in sessions where source.isLive || !session.status.isRunning {
            poller.wake(at: session.deadline.map { now + ($0 - source.time(at: now)) })
        }
    }

    package func advance(to now: Instant, poller: Poller) {
        // A log is read on while a track rests, since that is how its time passes.
        source.advance(to: now, poller: poller) { epoch, arrival in
            if source.isLive { pace.take(epoch, arrival: arrival) } else { pass(epoch, arrival: arrival, at: now) }
        }
        pace.endRead()
        while let (epoch, arrival) = pace.next() {
            for session in sessions { session.note(poweredUp: startedAt, at: now) }
            pass(epoch, arrival: arrival, at: now)
        }
        if !hasWarned, let warning = source.warning {
            hasWarned = true
            onWarning(Problem(.settings, warning))
        }
        if source.isLive, port.isOpen {
            let trouble = diagnosis?.trouble
            for session in sessions { session.note(trouble, at: now) }
        } else if !source.isLive, source.hasEnded {
            deliver(.trouble(diagnosis?.trouble), at: now)
        }
        for session in sessions { session.failIfUnreachable(at: now) }
        if source.hasEnded { deliver(.endOfInput, at: now) }
        updateSource(at: now)
        for session in sessions {
            if let due = session.deadline, due <= source.time(at: now) { session.send(.tick, at: now) }
        }
    }

    /// Opens or closes the source, as the sessions now wish.
    package func updateSource(at now: Instant) {
        let wasPowered = isPowered
        isPowered = wantsPower
        if switchesPower, isPowered, !wasPowered { poweredAt = now }
        if wantsSource {
            let wanted = Port.open(attempt: sessions.reduce(0) { max($0, $1.attempt) })
            // Nothing has waited in a port that is being watched, and its watchers must see no gap.
            if port != wanted, !(port.isOpen && isWatched && source.isLive) {
                source.open(at: now)
                pace = PaceCheck()
            }
            port = wanted
            return
        }
        let isTracking = sessions.contains { $0.status.isTracking }
        guard port.isOpen || port == .resting && !isTracking else { return }
        let wake = sessions.reduce(nil) { Instant.earliest($0, $1.status.nextWake) }
        let pause = wake.map { $0 - source.time(at: now) }
        source.close(isTracking ? pause.map(CloseReason.sleep) ?? .nap : .end(retry: pause), at: now)
        port = isTracking ? .resting : .closed
    }

    private var wantsSource: Bool { isWatched && source.isLive || sessions.contains { $0.status.wantsReceiver } }

    private func pass(_ epoch: Epoch, arrival: Instant, at now: Instant) {
        onEpoch(epoch, arrival)
        deliver(.epoch(epoch, receivedAt: arrival), at: now)
    }

    private func deliver(_ input: Locator.Input, at now: Instant) {
        let time = source.time(at: now)
        for session in sessions {
            // A log skips over the times at which a live loop would have woken.
            while !source.isLive, session.status.isRunning, let due = session.deadline, due < time {
                session.handle(.tick, at: due)
            }
            // What comes between searches is no business of the retries that follow a failed one.
            if session.status.isRunning { session.handle(input, at: time) }
        }
    }
}
