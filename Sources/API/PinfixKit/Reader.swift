import PinfixLinux
import Synchronization

/// What one caller wants of the receiver.
struct Request: Sendable {
    /// True for one search, and false for a track.
    let isSearch: Bool
    let wants: @Sendable (GPS.Event) -> Bool
}

/// Runs an engine for the callers of one source, on a thread that lives only as long as it has callers.
final class Reader: Sendable {
    typealias Caller = (request: Request, queue: EventQueue)

    /// What wakes the thread's loop, and the callers that it has yet to take on. Nil while no loop runs.
    private let running: Mutex<(wakeup: Wakeup, joining: [Caller])?> = Mutex(nil)
    private let thread: WorkerThread = WorkerThread()
    let source: GPS.Source
    let configuration: GPS.Configuration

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

    /// Returns the new callers, or nil if the loop should end. Its port is closed by then, so the next loop can open
    /// it.
    func takeCallers(isIdle: Bool) -> [Caller]? {
        running.withLock { running in
            let callers = running?.joining ?? []
            running?.joining = []
            if isIdle, callers.isEmpty { running = nil }
            return running == nil ? nil : callers
        }
    }
}
