import PinfixLinux
import PinfixRecords
import Synchronization

/// What a `JournalQueue` writes to. It takes one write at a time, and reports on it later. Tests use a fake one.
package protocol Disk: AnyObject {
    func write(_ lines: PendingLines, settings: JournalSettings)
    /// Replaces a file with one record. No report follows. If several records wait, only the newest need be written.
    func replace(_ path: String, with record: Record)
    /// Makes `poller` wake up when a report is ready.
    func watch(with poller: inout Poller)
    func takeReport() -> DiskReport?
}

/// The outcome of one `Disk.write`.
package struct DiskReport: Sendable {
    var unwritten: PendingLines
    var failure: Failure?
    /// Whether pruning is unfinished. The queue then calls `write` again, even with no lines.
    var isPruning: Bool = false
}

/// The real disk, written on a thread of its own.
package final class DiskThread: Disk, @unchecked Sendable {
    /// How long one write may spend on pruning, and so how long the next record may have to wait for it.
    private static let pruningSlice: Duration = .milliseconds(200)

    // Only jobs use these two properties. Jobs run one at a time, so they need no lock.
    private var writer: JournalWriter
    private var hasWarnedOfLatest: Bool = false

    private let latest: Mutex<(path: String, record: Record)?> = Mutex(nil)
    private let report: Mutex<DiskReport?> = Mutex(nil)
    private let thread: (worker: WorkerThread, done: Wakeup)?

    /// A command that replays a log may wait for the disk, so for it the thread is not `isNeeded`. Jobs then run on
    /// the caller's thread, as they also do if no thread can be started.
    package init(_ settings: JournalSettings, isNeeded: Bool = true) {
        thread = isNeeded ? try? (WorkerThread(sleepingOn: Wakeup()), Wakeup()) : nil
        writer = JournalWriter(settings, pruningTime: isNeeded ? Self.pruningSlice : nil)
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
        let isJobWaiting = latest.withLock { latest in
            defer { latest = (path, record) }
            return latest != nil
        }
        if !isJobWaiting { submit { [self] in writeLatest() } }
    }

    package func watch(with poller: inout Poller) { poller.add(thread?.done.descriptor.number) }

    package func takeReport() -> DiskReport? {
        thread?.done.clear()
        return report.withLock { $0.take() }
    }

    private func writeLatest() {
        guard let (path, record) = latest.withLock({ $0.take() }) else { return }
        do throws(Failure) {
            try LatestFile.replace(path, with: record)
            hasWarnedOfLatest = false
        } catch {
            if !hasWarnedOfLatest { Console.warn(error.message) }
            hasWarnedOfLatest = true
        }
    }

    private func submit(_ job: @escaping WorkerThread.Work) {
        let isQueued = (try? thread?.worker.submit(job)) != nil
        if !isQueued { job() }
    }
}
