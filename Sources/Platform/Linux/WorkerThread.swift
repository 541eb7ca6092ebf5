import Glibc
import PinfixCLinux
import Synchronization

/// Lets one thread wake another that is waiting in poll(2).
package struct Wakeup: Sendable {
    package let descriptor: Descriptor

    package init() throws(Errno) { descriptor = Descriptor(owning: try systemCall { pinfix_open_event() }) }

    package func signal() { pinfix_signal_event(descriptor.number) }
    package func clear() { pinfix_clear_event(descriptor.number) }
}

/// Runs tasks one after another on a thread of its own. The thread starts with the first task, and receives no signals.
package final class WorkerThread: Sendable {
    package typealias Work = @Sendable () -> Void

    /// The tasks that are waiting to be run. Nil while there is no thread.
    private let tasks: Mutex<[Work]?> = Mutex(nil)
    private let wakeup: Wakeup?

    /// With a `wakeup`, the thread sleeps between tasks and never ends. With none, it ends whenever it runs out of
    /// tasks.
    package init(sleepingOn wakeup: Wakeup? = nil) { self.wakeup = wakeup }

    package func submit(_ task: @escaping Work) throws(Errno) {
        let code = tasks.withLock { tasks -> CInt in
            let code = tasks == nil ? start() : 0
            if code == 0 { tasks = (tasks ?? []) + [task] }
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
        while let taken = takeTasks() {
            for task in taken { task() }
            guard taken.isEmpty else { continue }
            wakeup?.descriptor.wait(for: POLLIN)
            wakeup?.clear()
        }
    }

    /// Returns the waiting tasks, or nil if the thread should end.
    private func takeTasks() -> [Work]? {
        tasks.withLock { tasks in
            let taken = tasks ?? []
            tasks = taken.isEmpty && wakeup == nil ? nil : []
            return tasks == nil ? nil : taken
        }
    }
}
