import Geo
import Glibc
import PinfixLinux
import PinfixRecords
import PinfixText

/// Appends records to a journal. The file is open only during `flush`, so it may be moved or deleted at any time.
package final class JournalWriter {
    package var path: String
    package var format: RecordFormat
    /// The size in bytes past which the file moves to a dated name. Zero means never.
    package var rotateSize: Int
    /// How many rotated files to keep. Nil keeps all.
    package var keep: Int?
    private var pending: PendingLines = PendingLines()
    private var rotationProblem: String?
    private var hasReportedRotationProblem: Bool = false

    /// The most that one write takes, so that a long queue is never in memory twice.
    private static let batchSize: Int = 64 << 10

    package init(path: String, format: RecordFormat, rotateSize: Int = 0, keep: Int? = nil) {
        self.path = path
        self.format = format
        self.rotateSize = rotateSize
        self.keep = keep
        // A limit on file size is then an error like a full disk, not the end of the process.
        signal(SIGXFSZ, SIG_IGN)
    }

    package var hasPending: Bool { !pending.entries.isEmpty }

    /// Whether a caller that defers its writes should flush now, before the queue must drop anything.
    package var isHalfFull: Bool { pending.byteCount >= PendingLines.byteLimit / 2 }

    package func enqueue(_ record: Record) { pending.append(record, format: format) }

    /// Returns once every queued record is on the disk. What could not be written stays queued.
    package func flush() throws(Failure) {
        do throws(Errno) {
            while let first = pending.entries.first {
                if let stream = try openStream() {
                    try write(to: stream, at: first.time)
                } else {
                    try writeBatch(at: first.time)
                }
            }
        } catch {
            guard error.code == EWOULDBLOCK else { throw error.writing(path) }
            throw Failure(
                .inputOutput,
                "Cannot write \(path.printable): another program keeps it locked or full. Find it with fuser.")
        }
    }

    private func writeBatch(at time: Timestamp) throws(Errno) {
        let files = JournalFiles(path)
        var journal = try LockedJournal(files.livePath)
        if rotateSize > 0, journal.status.size >= rotateSize, rotate(files, at: time) {
            journal = try LockedJournal(files.livePath)
        }
        // Also when an earlier flush rotated and then found the disk full: deleting is what makes room.
        if rotateSize > 0, journal.status.size == 0, let keep {
            Retention(files: files, keep: keep).apply(to: journal, format: format, at: time)
        }
        let room = rotateSize > journal.status.size ? rotateSize - journal.status.size : Self.batchSize
        let count = pending.count(filling: min(room, Self.batchSize))
        try journal.append(warnings(at: time) + pending.entries.prefix(count).flatMap { $0.bytes })
        markWritten(count)
    }

    /// A file that cannot be rotated grows on, which loses nothing.
    private func rotate(_ files: JournalFiles, at time: Timestamp) -> Bool {
        do throws(Errno) {
            let target = files.nextRotatedPath(at: time)
            guard !Files.exists(target) else { throw Errno(EEXIST) }
            try Files.rename(files.livePath, to: target)
            rotationProblem = nil
            hasReportedRotationProblem = false
            return true
        } catch {
            rotationProblem = "Cannot rotate the journal: \(error.reason). Let pinfix write to its folder."
            return false
        }
    }

    /// The writer's own records. They go first, so that the last line still shows where things stand.
    private func warnings(at time: Timestamp) -> [UInt8] {
        var buffer = TextBuffer()
        func warn(code: String, count: Int?, _ message: String) {
            var record = Record(time: time, event: "warning")
            record["code"] = .word(code)
            record["count"] = count.map(Record.Value.integer)
            record["message"] = .text(message)
            record.append(to: &buffer, format: format)
        }
        if pending.dropped > 0 {
            let loss = "\(String(pending.dropped)) records were dropped while the journal could not be written."
            warn(code: "dropped", count: pending.dropped, "\(loss) Keep more of its disk free.")
        }
        if let rotationProblem, !hasReportedRotationProblem { warn(code: "rotation", count: nil, rotationProblem) }
        return buffer.bytes
    }

    private func markWritten(_ count: Int) {
        pending.removeFirst(count)
        pending.dropped = 0
        hasReportedRotationProblem = rotationProblem != nil
    }

    /// Under systemd these are sockets, which cannot be opened by name.
    static func standardStream(_ path: String) -> Descriptor? {
        switch path {
        case "-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1": .standardOutput
        case "/dev/stderr", "/dev/fd/2", "/proc/self/fd/2": .standardError
        default: nil
        }
    }

    /// A terminal, pipe or /dev/null, which has no end to mend and nothing to sync. Nil for a file.
    private func openStream() throws(Errno) -> Descriptor? {
        if let standard = Self.standardStream(path) { return standard }
        guard let kind = try? Files.status(path).kind, kind != .regular else { return nil }
        return try Descriptor(path: path, flags: O_WRONLY | O_NONBLOCK)
    }

    private func write(to stream: Descriptor, at time: Timestamp) throws(Errno) {
        while let entry = pending.entries.first {
            guard stream.wait(for: POLLOUT, timeout: .seconds(1)) else { throw Errno(EWOULDBLOCK) }
            try stream.write((warnings(at: time) + entry.bytes)[...])
            markWritten(1)
        }
    }
}
