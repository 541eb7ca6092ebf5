import PinfixLinux
import PinfixRecords
import Synchronization

/// Takes one write at a time, and reports on it later. Tests replace it.
package protocol Disk: AnyObject {
    func write(_ lines: PendingLines, settings: JournalSettings)
    /// There is no report on it, and only the newest of several need be written.
    func replace(_ path: String, with record: Record)
    /// Adds what becomes ready when there is a report.
    func watch(with poller: inout Poller)
    func takeReport() -> DiskReport?
}

package struct DiskReport: Sendable {
    var unwritten: PendingLines
    var failure: Failure?
    /// Whether the disk wants another turn, even with nothing to write.
    var isPruning: Bool = false
}

/// The real disk, on a thread of its own.
package final class DiskThread: Disk, @unchecked Sendable {
    /// Only the thread uses these two.
    private var writer: JournalWriter
    private var hasWarned: Bool = false
    private let latest: Mutex<(path: String, record: Record)?> = Mutex(nil)
    private let report: Mutex<DiskReport?> = Mutex(nil)
    private let thread: (worker: WorkerThread, done: Wakeup)?

    /// If it is not `isNeeded`, as for a command that replays a log, or cannot be had, the caller does the waiting.
    package init(_ settings: JournalSettings, isNeeded: Bool = true) {
        thread = isNeeded ? try? (WorkerThread(sleepingOn: Wakeup()), Wakeup()) : nil
        writer = JournalWriter(settings, pruningTime: isNeeded ? .milliseconds(200) : nil)
    }

    package func write(_ lines: PendingLines, settings: JournalSettings) {
        submit { [self] in
            var outcome = DiskReport(unwritten: lines)
            writer.settings = settings
            do throws(Failure) { try writer.write(&outcome.unwritten) } catch { outcome.failure = error }
            outcome.isPruning = writer.isPruning
            report.withLock { $0 = outcome }
            thread?.done.signal()
        }
    }

    package func replace(_ path: String, with record: Record) {
        let isQueued = latest.withLock { latest in
            defer { latest = (path, record) }
            return latest != nil
        }
        guard !isQueued else { return }
        submit { [self] in
            guard let (path, record) = latest.withLock({ $0.take() }) else { return }
            do throws(Failure) {
                try replaceLatest(path, with: Array((record.line(.json) + "\n").utf8))
                hasWarned = false
            } catch {
                if !hasWarned { Console.warn(error.message) }
                hasWarned = true
            }
        }
    }

    package func watch(with poller: inout Poller) { poller.add(thread?.done.descriptor.number) }

    package func takeReport() -> DiskReport? {
        thread?.done.clear()
        return report.withLock { $0.take() }
    }

    private func submit(_ job: @escaping WorkerThread.Job) {
        if (try? thread?.worker.submit(job)) == nil { job() }
    }
}
