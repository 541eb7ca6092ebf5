import Geo
import Synchronization

/// Work that may wait for a disk or a name server. It is done on another thread, so that the event loop goes on.
///
/// The loop calls `watch` before it sleeps, and looks at `result` when it wakes.
package final class Job<Result: Sendable>: Sendable {
    private let outcome: Mutex<Result?> = Mutex(nil)
    private let finished: Wakeup?

    /// With no `worker`, or if the process has run out of threads or descriptors, the work is done here and now.
    package init(on worker: WorkerThread?, _ work: @escaping @Sendable () -> Result) {
        finished = worker == nil ? nil : try? Wakeup()
        let run: WorkerThread.Work = { [self] in
            let result = work()
            outcome.withLock { $0 = result }
            finished?.signal()
        }
        let isSubmitted = finished != nil && (try? worker?.submit(run)) != nil
        if !isSubmitted { run() }
    }

    /// Nil until the work is done.
    package var result: Result? { outcome.withLock { $0 } }

    /// Makes the loop wake when the work is done.
    package func watch(with poller: inout Poller) {
        if result == nil { poller.add(finished?.descriptor.number) } else { poller.wake(at: .zero) }
    }
}
