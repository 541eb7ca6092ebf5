import Geo
import PinfixLinux
import PinfixLocation
import PinfixReceiver

/// Joins one source of epochs to the sessions that search and track with it. The service, the commands and PinfixKit
/// each run one.
///
/// The engine keeps the source open while a session or a watcher needs it. It returns the sessions' actions to its
/// caller, and knows nothing of GPIO, records or settings files.
package final class Engine {
    /// An action, with the session that calls for it.
    package typealias Output = (session: Session, action: Session.Action)

    private enum Port: Equatable {
        case closed
        /// The port is closed while a track is paused, or between the searches of mode `significant`.
        case resting
        /// Each new attempt opens the port again, which discards the bytes that have waited in it.
        case open(attempt: Int)

        var isOpen: Bool {
            if case .open = self { true } else { false }
        }
    }

    /// Whether someone watches the sky or shares the receiver. A live port then stays open between searches.
    package var isWatched: Bool = false
    /// Whether a GPIO line switches the receiver's power on and off as `wantsPower` changes.
    package var switchesPower: Bool = false
    /// Gets each epoch that the sessions get, with the time of its arrival.
    package var onEpoch: (Epoch, Instant) -> Void = { _, _ in }
    /// Gets all that a live source hears, before any check that it is current.
    package var onTraffic: ((Traffic) -> Void)? { didSet { source.onTraffic = onTraffic } }
    package let clock: any SystemClock

    private var feed: any Feed
    private var sessions: [Session] = []
    private var port: Port = .closed
    /// The monotonic clock starts when the board is powered, and the receiver is powered with it.
    private var poweredAt: Instant = .zero
    private var isPowered: Bool = false
    private var hasPassedOnWarning: Bool = false

    package init(source: any EpochSource, clock: any SystemClock) {
        feed = makeFeed(from: source)
        self.clock = clock
    }

    package var source: any EpochSource { feed.source }

    /// Why no current NMEA arrives, or nil while it does.
    package var diagnosis: Diagnosis? { feed.diagnosis }

    /// A paused track keeps the receiver powered. Otherwise each check of the position would be a new start for it.
    package var wantsPower: Bool { wantsSource || sessions.contains { $0.status.phase == .paused } }

    /// When the receiver was last powered or woken, as far as is known.
    package var startedAt: Instant { max(poweredAt, source.startedAt ?? .zero) }

    /// `lastPosition` is from an earlier run. Its regions carry over, so that a crossing since then is reported.
    package func addSession(_ settings: LocatorSettings, lastPosition: Event? = nil) -> Session {
        let locator = Locator(settings: settings, resumingAt: lastPosition?.place?.position)
        let eventClock = EventClock(after: lastPosition, isPresent: feed.isPresent) { [clock] in clock.moment }
        let session = Session(locator, clock: eventClock)
        sessions.append(session)
        return session
    }

    package func remove(_ session: Session, at now: Instant) {
        sessions.removeAll { $0 === session }
        updateSource(at: now)
    }

    package func replaceSource(with other: any EpochSource, at now: Instant) {
        source.close(.end(retry: nil), at: now)
        feed = makeFeed(from: other)
        source.onTraffic = onTraffic
        for session in sessions { session.clock.isPresent = feed.isPresent }
        hasPassedOnWarning = false
        port = .closed
        updateSource(at: now)
    }

    /// Gives one session an input, and returns what it calls for.
    package func send(_ input: Locator.Input, to session: Session, at now: Instant) -> [Session.Action] {
        let actions = session.handle(input, at: source.time(at: now), diagnosis: diagnosis)
        updateSource(at: now)
        return actions
    }

    /// Starts a session for someone who is waiting, and should hear of a missing device now and not at the timeout.
    package func startOrFail(_ session: Session, at now: Instant) -> [Session.Action] {
        let actions = send(.start(.command), to: session, at: now)
        session.failsIfUnreachable = true
        return actions + failIfUnreachable(session, at: now)
    }

    /// Names what the loop should wait for. A saved log is not read on while its reader `isBusy`.
    package func watch(with poller: inout Poller, at now: Instant, isBusy: Bool = false) {
        updateSource(at: now)
        feed.watch(with: &poller, isBusy: isBusy)
        for session in sessions where feed.needsTimer(for: session) {
            guard let deadline = session.deadline else { continue }
            poller.wake(at: now + (deadline - source.time(at: now)))
        }
    }

    /// Reads the source and plays the deadlines that are due. Returns what the sessions call for, in order.
    package func advance(to now: Instant, poller: Poller) -> [Output] {
        var outputs: [Output] = []
        feed.advance(to: now, poller: poller, poweredAt: poweredAt) { deliver($0, at: now, outputs: &outputs) }
        if !hasPassedOnWarning, let warning = source.warning {
            hasPassedOnWarning = true
            outputs += sessions.map { ($0, .warn(Problem(.settings, warning))) }
        }
        for session in sessions where session.failsIfUnreachable {
            outputs += failIfUnreachable(session, at: now).map { (session, $0) }
        }
        if source.hasEnded { deliver(.endOfInput, at: now, outputs: &outputs) }
        updateSource(at: now)
        for session in sessions {
            guard let deadline = session.deadline, deadline <= source.time(at: now) else { continue }
            for action in send(.tick, to: session, at: now) { outputs.append((session, action)) }
        }
        return outputs
    }

    /// Opens or closes the source, as the sessions and watchers now need it.
    package func updateSource(at now: Instant) {
        let wasPowered = isPowered
        isPowered = wantsPower
        if switchesPower, isPowered, !wasPowered { poweredAt = now }
        if wantsSource { openSource(at: now) } else { closeSource(at: now) }
    }

    private var isShared: Bool { isWatched && feed.isPresent }

    private var wantsSource: Bool { isShared || sessions.contains { $0.status.wantsReceiver } }

    private func openSource(at now: Instant) {
        var attempt = 0
        for session in sessions { attempt = max(attempt, session.attempt) }
        // A shared port is read all the time, so it holds no old bytes. Opening it again would give its watchers a gap.
        let isFresh = port == .open(attempt: attempt) || port.isOpen && isShared
        if !isFresh { feed.open(at: now) }
        port = .open(attempt: attempt)
    }

    private func closeSource(at now: Instant) {
        let isTracking = sessions.contains { $0.status.isTracking }
        let newPort: Port = isTracking ? .resting : .closed
        guard port != .closed, port != newPort else { return }
        var nextWake: Instant?
        for session in sessions { nextWake = Instant.earliest(nextWake, session.status.nextWake) }
        let pause = nextWake.map { $0 - source.time(at: now) }
        let reason: CloseReason =
            switch (isTracking, pause) {
            case (true, let pause?): .sleep(pause)
            case (true, nil): .nap
            case (false, _): .end(retry: pause)
            }
        source.close(reason, at: now)
        port = newPort
    }

    private func deliver(_ input: Locator.Input, at now: Instant, outputs: inout [Output]) {
        if case .epoch(let epoch, let arrival) = input { onEpoch(epoch, arrival) }
        let time = source.time(at: now)
        for session in sessions {
            func handle(_ input: Locator.Input, at time: Instant) {
                for action in session.handle(input, at: time, diagnosis: diagnosis) {
                    outputs.append((session, action))
                }
            }
            while session.status.isRunning, let deadline = feed.skippedDeadline(of: session, before: time) {
                handle(.tick, at: deadline)
            }
            // A session that waits to retry a failed search must not hear what the source gives to others meanwhile.
            if session.status.isRunning { handle(input, at: time) }
        }
    }

    /// Ends the session with an error if the source cannot be opened. A connection is given time to succeed or fail.
    private func failIfUnreachable(_ session: Session, at now: Instant) -> [Session.Action] {
        if case .link(_, .connecting)? = diagnosis { return [] }
        session.failsIfUnreachable = false
        guard session.status.isRunning, let diagnosis, diagnosis.preventsListening else { return [] }
        let actions = session.fail(with: diagnosis, at: source.time(at: now))
        updateSource(at: now)
        return actions
    }
}
