import Geo
import PinfixEngine
import PinfixLinux
import PinfixLocation
import PinfixReceiver
import Synchronization

/// What one caller wants of the receiver.
struct Request: Sendable {
    /// One search, and not a track.
    let isSearch: Bool
    let wants: @Sendable (GPS.Event) -> Bool
}

/// Runs an engine for the callers of one source, on a thread that lives only as long as it has callers.
final class Reader: Sendable {
    fileprivate typealias Caller = (request: Request, queue: EventQueue)

    /// Nil while no loop runs.
    private let running: Mutex<(wakeup: Wakeup, joining: [Caller])?> = Mutex(nil)
    private let thread: WorkerThread = WorkerThread()
    fileprivate let source: GPS.Source
    fileprivate let configuration: GPS.Configuration

    init(source: GPS.Source, configuration: GPS.Configuration) {
        self.source = source
        self.configuration = configuration
    }

    func subscribe(_ request: Request) throws -> EventQueue {
        try running.withLock { running in
            let wakeup = try running?.wakeup ?? start()
            let queue = EventQueue(wakeup: wakeup, isLive: source.isLive)
            running = (wakeup, (running?.joining ?? []) + [(request, queue)])
            wakeup.signal()
            return queue
        }
    }

    private func start() throws(GPSError) -> Wakeup {
        do throws(Errno) {
            let wakeup = try Wakeup()
            try thread.submit { try? EventLoop().run(Subscriptions(of: self, wakeup: wakeup)) }
            return wakeup
        } catch {
            throw GPSError(error)
        }
    }

    /// Nil ends the loop. Its port is closed by then, so the next loop never finds it busy.
    fileprivate func takeCallers(isIdle: Bool) -> [Caller]? {
        running.withLock { running in
            let callers = running?.joining ?? []
            running?.joining = []
            if isIdle, callers.isEmpty { running = nil }
            return running == nil ? nil : callers
        }
    }
}

/// The reading thread's side: one engine, with a session for each caller.
private final class Subscriptions: EventHandler {
    private let reader: Reader
    private let wakeup: Wakeup
    private let engine: Engine
    private var all: [Subscription] = []

    init(of reader: Reader, wakeup: Wakeup) {
        self.reader = reader
        self.wakeup = wakeup
        engine = Engine(
            source: reader.source.make(acceptsMissingChecksums: reader.configuration.acceptsMissingChecksums),
            addresses: AddressCache(indexPaths: reader.configuration.indexPaths), clock: KernelClock())
    }

    func prepare(_ poller: inout Poller, at now: Instant) -> Bool {
        for subscription in all where subscription.isOver {
            all.removeAll { $0 === subscription }
            engine.remove(subscription.session, at: now)
            // A log's own fault outranks any other.
            if let diagnosis = engine.source.diagnosis, case .log = diagnosis {
                subscription.problem = Problem(diagnosis)
            }
            subscription.queue.finish(throwing: subscription.problem.map(GPSError.init))
        }
        guard let callers = reader.takeCallers(isIdle: all.isEmpty) else { return false }
        for caller in callers {
            all.append(
                Subscription(caller, session: engine.addSession(reader.configuration.settings(for: caller.request))))
            all.last?.session.startOrFail(at: now)
            poller.wake(at: now)
        }
        poller.add(wakeup.descriptor.number)
        engine.watch(with: &poller, at: now, busy: all.contains { $0.queue.holdsUpSource })
        return true
    }

    func advance(to now: Instant, poller: Poller) {
        if poller.isReady(wakeup.descriptor.number) { wakeup.clear() }
        engine.advance(to: now, poller: poller)
    }
}

/// One caller's search or track.
private final class Subscription {
    let session: Session
    let queue: EventQueue
    /// Why it is over, if it failed.
    var problem: Problem?

    init(_ caller: Reader.Caller, session: Session) {
        self.session = session
        queue = caller.queue
        session.onEvent = { [unowned self] in if let event = take($0), caller.request.wants(event) { queue.post(event) }
        }
    }

    var isOver: Bool { problem != nil || !session.status.isRunning || queue.isAbandoned }

    private func take(_ event: Event) -> GPS.Event? {
        let position = event.place.map(GPS.Position.init)
        switch event.kind {
        case .fix, .position: return GPS.Event(kind: .position, position: position)
        case .found: return GPS.Event(kind: .found, position: position)
        case .region(let change, let region, _):
            return GPS.Event(kind: GPS.Event.Kind(description: change.rawValue), position: position, region: region)
        case .heading(let heading): return GPS.Event(kind: .heading, heading: GPS.Heading(heading))
        // Dead reckoning passes, and a line with only a compass still gives headings.
        case .lost(let cause) where cause.code == .noSignal || cause.code == .noPosition || session.lastPosition != nil:
            return GPS.Event(kind: .lost, problem: GPSError(cause))
        // Waiting will not mend a receiver that has never worked.
        case .lost(let cause), .error(let cause): problem = cause
        case .searching, .stopped, .tracking, .paused, .resumed, .visit, .alarm, .tag, .warning: break
        }
        return nil
    }
}

/// Carries events from the reading thread to one task.
final class EventQueue: Sendable {
    private struct State {
        var events: ArraySlice<GPS.Event> = []
        var waiter: CheckedContinuation<Void, Never>?
        var isAbandoned: Bool = false
        var isFinished: Bool = false
        var error: GPSError?

        var hasNews: Bool { isFinished || !events.isEmpty }
    }

    static let capacity: Int = 256

    private let state: Mutex<State> = Mutex(State())
    /// Wakes the reading thread.
    private let wakeup: Wakeup
    private let isLive: Bool

    init(wakeup: Wakeup, isLive: Bool) {
        self.wakeup = wakeup
        self.isLive = isLive
    }

    var isAbandoned: Bool { state.withLock { $0.isAbandoned } }

    /// A log can wait for its reader. A receiver cannot.
    var holdsUpSource: Bool { !isLive && state.withLock { $0.events.count >= Self.capacity } }

    func post(_ event: GPS.Event) {
        change { state in
            guard !state.isAbandoned else { return }
            state.events.append(event)
            guard isLive, state.events.count > Self.capacity else { return }
            state.events.remove(at: state.events.firstIndex { $0.isRoutine } ?? state.events.startIndex)
        }
    }

    /// Call it once the port has been let go.
    func finish(throwing error: GPSError?) {
        change { state in
            state.isFinished = true
            state.error = error
        }
    }

    func abandon() {
        change { state in
            state.isAbandoned = true
            state.events = []
            // Nobody needs to wait for a log to be closed, and opening a named pipe can take for ever.
            if !isLive { state.isFinished = true }
        }
        wakeup.signal()
    }

    /// The next event, or nil after the last.
    func next() async throws -> GPS.Event? {
        await withTaskCancellationHandler {
            await news()
        } onCancel: {
            abandon()
        }
        let (event, error, hasRoomAgain) = state.withLock { state -> (GPS.Event?, GPSError?, Bool) in
            if let event = state.events.popFirst() { return (event, nil, state.events.count == Self.capacity - 1) }
            defer { state.error = nil }
            return (nil, state.error, false)
        }
        if hasRoomAgain { wakeup.signal() }
        if event == nil, isAbandoned {
            // Whoever hears of the cancellation may open the port again at once.
            await news()
            throw CancellationError()
        }
        if let error { throw error }
        return event
    }

    private func news() async {
        await withCheckedContinuation { (waiter: CheckedContinuation<Void, Never>) in change { $0.waiter = waiter } }
    }

    /// Wakes the task if the change leaves it something to read.
    private func change(_ body: (inout State) -> Void) {
        let waiter: CheckedContinuation<Void, Never>? = state.withLock { state in
            body(&state)
            guard state.hasNews else { return nil }
            defer { state.waiter = nil }
            return state.waiter
        }
        waiter?.resume()
    }
}
