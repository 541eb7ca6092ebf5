import Glibc
import PinfixCLinux
import Synchronization

/// Lets one thread wake another that polls.
package struct Wakeup: Sendable {
    package let descriptor: Descriptor

    package init() throws(Errno) { descriptor = Descriptor(owning: try systemCall { pinfix_open_event() }) }

    package func signal() { pinfix_signal_event(descriptor.number) }
    package func clear() { pinfix_clear_event(descriptor.number) }
}

/// Runs jobs one after another on a thread of its own, which starts with the first job and takes no signals.
package final class WorkerThread: Sendable {
    package typealias Job = @Sendable () -> Void

    /// Nil while there is no thread.
    private let jobs: Mutex<[Job]?> = Mutex(nil)
    private let wakeup: Wakeup?

    /// With a `wakeup` to sleep on, the thread stays for good. With none, it ends whenever it runs out of jobs.
    package init(sleepingOn wakeup: Wakeup? = nil) { self.wakeup = wakeup }

    package func submit(_ job: @escaping Job) throws(Errno) {
        let code = jobs.withLock { jobs -> CInt in
            let code = jobs == nil ? start() : 0
            if code == 0 { jobs = (jobs ?? []) + [job] }
            return code
        }
        guard code == 0 else { throw Errno(code) }
        wakeup?.signal()
    }

    private func start() -> CInt {
        let worker = Unmanaged.passRetained(self)
        let code = pinfix_start_thread(
            { pointer in
                if let pointer { Unmanaged<WorkerThread>.fromOpaque(pointer).takeRetainedValue().serve() }
                return nil
            }, worker.toOpaque())
        if code != 0 { worker.release() }
        return code
    }

    private func serve() {
        while let taken = takeJobs() {
            for job in taken { job() }
            guard taken.isEmpty else { continue }
            wakeup?.descriptor.wait(for: POLLIN)
            wakeup?.clear()
        }
    }

    /// Nil ends the thread.
    private func takeJobs() -> [Job]? {
        jobs.withLock { jobs in
            let taken = jobs ?? []
            jobs = taken.isEmpty && wakeup == nil ? nil : []
            return jobs == nil ? nil : taken
        }
    }
}
