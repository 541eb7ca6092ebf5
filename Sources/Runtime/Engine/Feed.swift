import Geo
import PinfixLinux
import PinfixLocation
import PinfixReceiver

/// How a source's epochs and its time reach the sessions.
///
/// This file holds every difference between a live receiver and a saved log. The rest of the engine treats them alike.
protocol Feed: AnyObject {
    var source: any EpochSource { get }
    /// Why no current epochs arrive, or nil while they do.
    var diagnosis: Diagnosis? { get }
    /// Whether the epochs describe the present. Only then may others share them, and the system's date apply to them.
    var isPresent: Bool { get }

    func open(at now: Instant)
    /// Names what the loop should wait for. `isBusy` says that whoever takes the events has fallen behind.
    func watch(with poller: inout Poller, isBusy: Bool)
    /// Whether the loop must wake by the system's clock for this session's deadline.
    func needsTimer(for session: Session) -> Bool
    /// A deadline of the session that lies before `time` and must be played before the input that comes at `time`.
    func skippedDeadline(of session: Session, before time: Instant) -> Instant?
    /// Reads what has come, and passes it on as inputs for the sessions.
    func advance(to now: Instant, poller: Poller, poweredAt: Instant, deliver: (Locator.Input) -> Void)
}

func makeFeed(from source: any EpochSource) -> any Feed {
    source.isLive ? LiveFeed(source) : ReplayFeed(source)
}

/// A port, a connection or the service. Time is the system's, and the receiver waits for nobody.
private final class LiveFeed: Feed {
    let source: any EpochSource
    let isPresent: Bool = true
    private var pace: PaceCheck = PaceCheck()

    init(_ source: any EpochSource) { self.source = source }

    var diagnosis: Diagnosis? {
        if let diagnosis = source.diagnosis { return diagnosis }
        guard let fault = pace.fault, let path = source.link?.path else { return nil }
        return fault == .standsStill ? .frozen(path) : .outOfPace(path)
    }

    func open(at now: Instant) {
        source.open(at: now)
        pace = PaceCheck()
    }

    func watch(with poller: inout Poller, isBusy: Bool) { source.watch(with: &poller) }

    func needsTimer(for session: Session) -> Bool { true }

    func skippedDeadline(of session: Session, before time: Instant) -> Instant? { nil }

    /// Only epochs whose time keeps pace with the clock are passed on, since the others may be an old backlog.
    func advance(to now: Instant, poller: Poller, poweredAt: Instant, deliver: (Locator.Input) -> Void) {
        source.advance(to: now, poller: poller) { epoch, arrival in pace.take(epoch, arrival: arrival) }
        pace.endRead()
        while let (epoch, arrival) = pace.next() {
            deliver(.poweredUp(max(poweredAt, source.startedAt ?? .zero)))
            deliver(.epoch(epoch, receivedAt: arrival))
        }
        deliver(.trouble(diagnosis?.trouble))
    }
}

/// A saved log. It is read as fast as its events are taken, and time is the log's own while it is read.
private final class ReplayFeed: Feed {
    let source: any EpochSource
    let isPresent: Bool = false

    init(_ source: any EpochSource) { self.source = source }

    var diagnosis: Diagnosis? { source.diagnosis }

    func open(at now: Instant) { source.open(at: now) }

    func watch(with poller: inout Poller, isBusy: Bool) {
        if !isBusy { source.watch(with: &poller) }
    }

    /// The deadlines of a running session fall due as the log is read, however long the reading takes.
    func needsTimer(for session: Session) -> Bool { !session.status.isRunning }

    /// A log jumps from one epoch to the next, over the times at which a live loop would have woken.
    func skippedDeadline(of session: Session, before time: Instant) -> Instant? {
        guard let deadline = session.deadline, deadline < time else { return nil }
        return deadline
    }

    /// The log is read on even while a track is paused, because that is the only way for its time to pass.
    func advance(to now: Instant, poller: Poller, poweredAt: Instant, deliver: (Locator.Input) -> Void) {
        source.advance(to: now, poller: poller) { epoch, arrival in deliver(.epoch(epoch, receivedAt: arrival)) }
        // What is wrong with a log is known only once all of it has been read.
        if source.hasEnded { deliver(.trouble(diagnosis?.trouble)) }
    }
}
