import Geo
import PinfixEngine
import PinfixLinux
import PinfixLocation
import PinfixReceiver

/// The loop of a reader's thread: one engine, with a session for each caller.
final class Subscriptions: EventHandler {
    private let reader: Reader
    private let wakeup: Wakeup
    private let engine: Engine
    private let addresses: AddressFinder
    private var all: [Subscription] = []

    init(of reader: Reader, wakeup: Wakeup) {
        self.reader = reader
        self.wakeup = wakeup
        let source = reader.source.make(acceptsMissingChecksums: reader.configuration.acceptsMissingChecksums)
        engine = Engine(source: source, clock: KernelClock())
        // A saved log can wait for the disk, so it needs no second thread.
        addresses = AddressFinder(indexPaths: reader.configuration.indexPaths, on: source.isLive ? WorkerThread() : nil)
    }

    func prepare(_ poller: inout Poller, at now: Instant) -> Bool {
        addresses.collect()
        for subscription in all {
            subscription.postEvents(using: addresses, at: now)
            poller.wake(at: subscription.waiting.deadline)
            if subscription.isOver { end(subscription, at: now) }
        }
        guard let callers = reader.takeCallers(isIdle: all.isEmpty) else { return false }
        for caller in callers {
            begin(caller, at: now)
            poller.wake(at: now)
        }
        poller.add(wakeup.descriptor.number)
        addresses.watch(with: &poller)
        engine.watch(with: &poller, at: now, isBusy: all.contains { $0.caller.queue.holdsUpSource })
        return true
    }

    func advance(to now: Instant, poller: Poller) {
        if poller.isReady(wakeup.descriptor.number) { wakeup.clear() }
        for (session, action) in engine.advance(to: now, poller: poller) {
            all.first { $0.session === session }?.waiting.add(action, at: now)
        }
    }

    private func begin(_ caller: Reader.Caller, at now: Instant) {
        let session = engine.addSession(reader.configuration.settings(for: caller.request))
        let subscription = Subscription(caller, session: session)
        all.append(subscription)
        for action in engine.startOrFail(session, at: now) { subscription.waiting.add(action, at: now) }
    }

    private func end(_ subscription: Subscription, at now: Instant) {
        all.removeAll { $0 === subscription }
        engine.remove(subscription.session, at: now)
        var problem = subscription.problem
        // A saved log that cannot be read is the cause of any other problem.
        if let diagnosis = engine.diagnosis, case .log = diagnosis { problem = Problem(diagnosis) }
        subscription.caller.queue.finish(throwing: problem.map(GPSError.init))
    }
}

/// One caller's search or track.
private final class Subscription {
    let caller: Reader.Caller
    let session: Session
    /// The session's actions whose addresses are still being looked up.
    var waiting: AddressQueue = AddressQueue()
    /// Why the search or the track has failed.
    private(set) var problem: Problem?
    private var hasHadPosition: Bool = false

    init(_ caller: Reader.Caller, session: Session) {
        self.caller = caller
        self.session = session
    }

    var isOver: Bool { problem != nil || caller.queue.isAbandoned || !session.status.isRunning && waiting.isEmpty }

    func postEvents(using addresses: AddressFinder, at now: Instant) {
        while let action = waiting.next(using: addresses, at: now) {
            guard let event = action.event.flatMap(publicEvent), caller.request.wants(event) else { continue }
            caller.queue.post(event)
        }
    }

    /// Returns nil for an event that the public interface does not have. A failure is noted in `problem`.
    private func publicEvent(for event: Event) -> GPS.Event? {
        let position = event.place.map(GPS.Position.init)
        if position != nil { hasHadPosition = true }
        switch event.kind {
        case .fix, .position: return GPS.Event(kind: .position, position: position)
        case .found: return GPS.Event(kind: .found, position: position)
        case .region(let change, let region, _):
            return GPS.Event(kind: GPS.Event.Kind(description: change.rawValue), position: position, region: region)
        case .heading(let heading): return GPS.Event(kind: .heading, heading: GPS.Heading(heading))
        // The track goes on if the receiver talks: the sky may clear, and a compass gives headings with no position.
        case .lost(let cause) where cause.code == .noSignal || cause.code == .noPosition || hasHadPosition:
            return GPS.Event(kind: .lost, problem: GPSError(cause))
        // A receiver that has never worked is an error, because waiting will not mend it.
        case .lost(let cause), .error(let cause): problem = cause
        case .searching, .stopped, .tracking, .paused, .resumed, .visit, .alarm, .tag, .warning: break
        }
        return nil
    }
}
