import Geo
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText
import PinfixTextFile

/// The event loop's side of the journal. It turns events into lines and hands them to a `Disk`, and never waits for it.
package final class JournalQueue: EventHandler {
    /// Each request for a write gets the next number. To show something only once it is on the disk, remember `ticket`
    /// and wait until `reported` has reached it.
    package typealias Ticket = Int

    /// After a failed write, the waiting records are tried again this often, since the disk may have come back.
    private static let retryPause: Duration = .seconds(5)
    /// A write that takes longer counts as a failure until it ends. Otherwise a dead disk would look like a long
    /// search.
    private static let longestWrite: Duration = .seconds(30)

    package var settings: JournalSettings
    /// Why the journal cannot be written at present.
    package private(set) var failure: Failure?
    /// The newest ticket that has been given out.
    package private(set) var ticket: Ticket = 0
    /// The newest ticket whose write has succeeded or failed.
    package private(set) var reported: Ticket = 0
    /// Whether the disk is still reading old files for their tags, in order to delete them.
    package private(set) var isPruning: Bool = false

    private let disk: any Disk
    private var lines: PendingLines = PendingLines()
    /// The events that `takeReported` has not returned yet, each with the ticket that it waits for.
    private var unreported: [(event: Event, ticket: Ticket)] = []
    private var stored: [StoredLine] = []
    private var nextWrite: Instant?
    private var digest: Digest = Digest()
    /// The write that the disk is busy with.
    private var writing: (ticket: Ticket, since: Instant, lines: PendingLines)?

    package init(_ settings: JournalSettings, disk: any Disk) {
        self.settings = settings
        self.disk = disk
    }

    /// Whether every write that was asked for has succeeded or failed.
    package var isSettled: Bool { reported == ticket }

    /// The lines that are not known to be on the disk, oldest first and with no line ends. If records have been dropped,
    /// the warning about that comes first.
    package var unwrittenLines: [ArraySlice<UInt8>] {
        let all = unwritten
        return (WriterWarnings().entries(before: all, format: settings.format) + all.entries).map {
            $0.bytes.dropLast()
        }
    }

    /// How many records are not known to be on the disk, including those that have been dropped.
    package var unwrittenCount: Int { unwritten.entries.count + unwritten.dropped }

    var isWriting: Bool { writing != nil }

    var unwritten: PendingLines {
        var all = writing?.lines ?? PendingLines()
        all.append(lines)
        return all
    }

    /// Asks for the lines that an earlier run has kept in `files` to be written, byte for byte.
    func restore(_ keptLines: [ArraySlice<UInt8>], from files: [String]) {
        for line in keptLines {
            guard case .record(let record, let format) = JournalLine(line, isEnded: true) else { continue }
            let event = Event(record)
            let readable = event.map { digest.take($0) } ?? []
            var entry = PendingLines.Entry(record, event: event, readable: readable, format: format)
            entry.bytes = Array(line) + [.lineFeed]
            lines.append(entry)
        }
        lines.rescueFiles = files
        nextWrite = .zero
    }

    /// With `defers`, a position or a heading waits in memory until something else is written.
    package func append(_ event: Event, defers: Bool) {
        lines.append(event, readable: settings.readable == nil ? [] : digest.take(event), format: settings.format)
        if failure != nil { lines.trim() }
        let mayWait = defers && event.name.isRoutine && lines.byteCount < PendingLines.byteLimit / 2
        if !mayWait { flush() }
        unreported.append((event, ticket))
    }

    /// Has the disk replace the file at `path` with the record, before it next writes to the journal.
    package func publish(_ record: Record, at path: String) { disk.replace(path, with: record) }

    /// Asks for all waiting lines to be written.
    package func flush() {
        guard !lines.entries.isEmpty || writing != nil else { return }
        ticket += 1
        nextWrite = .zero
    }

    /// Takes the disk's report, and starts the next write if one is due. Returns whether a write is still outstanding.
    package func prepare(_ poller: inout Poller, at now: Instant) -> Bool {
        takeReport(at: now)
        releaseHeldLines(&poller, at: now)
        if writing == nil, let due = nextWrite, due <= now { startWrite(at: now) }
        guard let writing else {
            poller.wake(at: nextWrite)
            return !isSettled
        }
        disk.watch(with: &poller)
        let deadline = writing.since + Self.longestWrite
        if now < deadline { poller.wake(at: deadline) } else { stopWaitingForDisk() }
        return !isSettled
    }

    /// Returns the events whose lines are now on the disk, deferred, or known to have failed, in order and once each.
    /// Call it after `prepare`.
    package func takeReported() -> [Event] {
        let count = unreported.firstIndex { $0.ticket > reported } ?? unreported.count
        guard count > 0 else { return [] }
        defer { unreported.removeFirst(count) }
        return unreported.prefix(count).map { $0.event }
    }

    /// Returns where lines have been written since the last call, if the settings ask for that. `takeReported` has
    /// their events no later than this.
    package func takeStored() -> [StoredLine] {
        defer { stored = [] }
        return stored
    }

    private func releaseHeldLines(_ poller: inout Poller, at now: Instant) {
        let due = digest.release(at: now)
        poller.wake(at: digest.deadline)
        guard !due.isEmpty else { return }
        lines.lateReadable += due
        nextWrite = nextWrite ?? now
    }

    private func startWrite(at now: Instant) {
        writing = (ticket, now, lines)
        nextWrite = nil
        disk.write(lines, settings: settings)
        lines = PendingLines()
        // A disk that has no thread has finished already.
        takeReport(at: now)
    }

    /// Reports every ticket as failed, so that nothing waits for a disk that hangs. The write itself goes on.
    private func stopWaitingForDisk() {
        let wait = Self.longestWrite.spelledForPeople
        let cause = "Cannot write \(settings.path.printable): the disk has not answered for \(wait)."
        failure = Failure(.inputOutput, cause, remedy: "Check the disk that holds it.")
        reported = ticket
    }

    private func takeReport(at now: Instant) {
        guard let written = writing?.ticket, var report = disk.takeReport() else { return }
        writing = nil
        isPruning = report.isPruning
        // If the disk hung, later tickets have been reported whose lines still wait. The failure stays until they are
        // written.
        let hasCaughtUp = written >= reported
        if hasCaughtUp || report.failure != nil { failure = report.failure }
        reported = max(reported, written)
        stored += report.unwritten.stored
        report.unwritten.stored = []
        report.unwritten.append(lines)
        lines = report.unwritten
        if report.failure != nil { lines.trim() }
        guard nextWrite == nil else { return }
        if report.isPruning {
            nextWrite = now
        } else if report.failure != nil {
            nextWrite = now + Self.retryPause
        }
    }
}
