import Geo
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText

/// The loop's side of the journal. It turns events into lines and hands them to the disk, for which it never waits.
package final class JournalQueue: EventHandler {
    /// Counts the requests for a write. Whatever may be shown only once it is safe notes this, and waits for it.
    package typealias Ticket = Int

    private static let retryPause: Duration = .seconds(5)
    /// A write that takes longer is shown as a failure until it ends, so that a dead disk does not look like a search.
    private static let longestWrite: Duration = .seconds(30)

    package var settings: JournalSettings
    package private(set) var failure: Failure?
    package private(set) var ticket: Ticket = 0
    /// The newest ticket whose write has been reported on.
    package private(set) var reported: Ticket = 0

    private let disk: any Disk
    private var lines: PendingLines = PendingLines()
    private var unreported: [(event: Event, ticket: Ticket)] = []
    private var nextWrite: Instant?
    private var writing: (ticket: Ticket, since: Instant)?

    package init(_ settings: JournalSettings, disk: any Disk) {
        self.settings = settings
        self.disk = disk
    }

    /// Whether `keep` is still reading old files.
    package private(set) var isPruning: Bool = false

    /// Whether every write that was asked for has been reported on.
    package var isSettled: Bool { reported == ticket }

    /// With `defers`, a position or a heading waits in memory until something else is written.
    package func append(_ event: Event, defers: Bool) {
        lines.append(Record(event), format: settings.format)
        if failure != nil { lines.trim() }
        if !(defers && event.name.isRoutine) || lines.byteCount >= PendingLines.byteLimit / 2 { flush() }
        unreported.append((event, ticket))
    }

    /// Has the file at `path` replaced by the event's record, ahead of the journal's next write.
    package func publish(_ event: Event, at path: String) { disk.replace(path, with: Record(event)) }

    /// Asks for whatever waits to be written.
    package func flush() {
        guard !lines.entries.isEmpty || writing != nil else { return }
        ticket += 1
        nextWrite = .zero
    }

    package func prepare(_ poller: inout Poller, at now: Instant) -> Bool {
        takeReport(at: now)
        if writing == nil, let due = nextWrite, due <= now {
            writing = (ticket, now)
            nextWrite = nil
            disk.write(lines, settings: settings)
            lines = PendingLines()
            takeReport(at: now)
        }
        if let writing, now - writing.since >= Self.longestWrite {
            let problem = "Cannot write \(settings.path.printable): the disk has not answered for 30 s."
            failure = Failure(.inputOutput, problem, remedy: "Check the disk that holds it.")
            reported = ticket
        } else {
            poller.wake(at: writing.map { $0.since + Self.longestWrite } ?? nextWrite)
        }
        if writing != nil { disk.watch(with: &poller) }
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

    private func takeReport(at now: Instant) {
        guard let written = writing?.ticket, var report = disk.takeReport() else { return }
        writing = nil
        isPruning = report.isPruning
        // What was passed on during a stall is not safe until the next write, so the failure stands until then.
        if written >= reported || report.failure != nil { failure = report.failure }
        reported = max(reported, written)
        report.unwritten.append(lines)
        lines = report.unwritten
        if report.failure != nil { lines.trim() }
        nextWrite = nextWrite ?? (report.isPruning ? now : report.failure == nil ? nil : now + Self.retryPause)
    }
}

/// Records that wait for the disk, in order.
package struct PendingLines: Sendable {
    struct Entry {
        var time: Timestamp
        var bytes: [UInt8]
        var isRoutine: Bool
        /// Its words in the file for people.
        var summary: String?
    }

    static let byteLimit: Int = 512 << 10

    private(set) var entries: [Entry] = []
    private(set) var byteCount: Int = 0
    /// How many records were given up since that was last reported.
    var dropped: Int = 0

    package init() {}

    package mutating func append(_ record: Record, format: RecordFormat) {
        var buffer = TextBuffer()
        record.append(to: &buffer, format: format)
        // A grown array has spare room, which the limit would not count.
        entries.append(
            Entry(
                time: record.time, bytes: buffer.bytes.map { $0 }, isRoutine: record.name?.isRoutine == true,
                summary: record.summary()))
        byteCount += buffer.bytes.count
    }

    mutating func append(_ later: PendingLines) {
        entries += later.entries
        byteCount += later.byteCount
        dropped += later.dropped
    }

    /// Gets within the limit by dropping the oldest positions and headings, and other events only when there are none.
    mutating func trim() {
        while byteCount > Self.byteLimit {
            byteCount -= entries.remove(at: entries.firstIndex { $0.isRoutine } ?? 0).bytes.count
            dropped += 1
        }
    }

    /// How many entries it takes to fill `room` bytes: at least one.
    func count(filling room: Int) -> Int {
        var total = 0
        for (index, entry) in entries.enumerated() {
            total += entry.bytes.count
            if total >= room { return index + 1 }
        }
        return entries.count
    }

    mutating func removeFirst(_ count: Int) {
        for entry in entries.prefix(count) { byteCount -= entry.bytes.count }
        entries.removeFirst(count)
    }
}
