import Geo
import Glibc
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText

/// Appends lines to the journal, syncs them, and rotates it. Its caller waits for the disk.
///
/// The file is open only during `write`, so a user may move or delete it at any time.
package struct JournalWriter {
    /// The most bytes in one append. Joining all of a long queue would hold it in memory twice.
    private static let batchSize: Int = 64 << 10
    /// How long a pipe or a terminal may refuse a line before the write fails.
    private static let streamTimeout: Duration = .seconds(1)

    package var settings: JournalSettings {
        didSet {
            guard settings != oldValue else { return }
            retention.apply(settings)
            mountedDevice = nil
        }
    }
    /// How long to wait for another program's lock. The usual time is short, and suits a caller that tries again.
    package var lockPatience: Duration = LockedJournal.usualPatience
    /// How long one `write` may spend on pruning. With nil it finishes the pruning.
    private let pruningTime: Duration?
    private var retention: Retention
    private var warnings: WriterWarnings = WriterWarnings()
    /// The device that held the journal when its disk was last found to be mounted.
    private var mountedDevice: UInt?
    /// The live file as the last append of a landmark left it. If it is still like that, its end need not be read.
    private var known: (status: FileStatus, order: TimeOrder)?

    package init(_ settings: JournalSettings, pruningTime: Duration? = nil) {
        self.settings = settings
        self.pruningTime = pruningTime
        retention = Retention(settings)
    }

    /// Whether `write` has work left even with no lines.
    var isPruning: Bool { retention.isPruning }

    /// Returns once the lines are on the disk. If it throws, those that were not written stay in `lines`.
    package mutating func write(_ lines: inout PendingLines) throws(Failure) {
        let deadline = pruningTime.map { Clocks.monotonic + $0 }
        try requireMountedDisk()
        appendToReadableFile(lines.lateReadable)
        lines.lateReadable = []
        retention.advance(until: deadline)
        while let first = lines.entries.first {
            do throws(Failure) {
                if let stream = try openStream() {
                    try write(&lines, to: stream)
                } else {
                    try writeBatch(from: &lines, startingWith: first, pruningUntil: deadline)
                }
            } catch {
                if error.isFull, retention.makeRoom(datedLike: first, until: deadline) { continue }
                throw explained(error)
            }
        }
        for path in lines.rescueFiles { unlink(path) }
        lines.rescueFiles = []
    }

    /// The descriptor for a name such as /dev/stdout. Under systemd it is a socket, which cannot be opened by name.
    package static func standardStream(_ path: String) -> Descriptor? {
        switch path {
        case "-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1": .standardOutput
        case "/dev/stderr", "/dev/fd/2", "/proc/self/fd/2": .standardError
        default: nil
        }
    }

    /// Names the journal as the user wrote its path, even if the error came from a link's target or from a folder.
    private func explained(_ failure: Failure) -> Failure {
        guard let errno = failure.errno else { return failure }
        guard errno.code == EWOULDBLOCK else { return errno.writing(settings.path) }
        let reason =
            settings.isFile ? "another program keeps it locked" : "the program that reads it has stopped reading"
        let remedy = "Find that program with 'fuser -v \(settings.path.shellWord.printable)'."
        return Failure(.inputOutput, "Cannot write \(settings.path.printable): \(reason).", remedy: remedy)
    }

    /// Throws if the journal belongs on a disk that is not mounted. Records would land in the empty mount point, and
    /// be hidden as soon as the disk is mounted.
    private mutating func requireMountedDisk() throws(Failure) {
        let location = FileLocation(settings.path)
        guard location.device != mountedDevice, settings.isFile else { return }
        if let failure = location.mountFailure { throw failure }
        mountedDevice = location.device
    }

    // MARK: Writing to a file

    private mutating func writeBatch(
        from lines: inout PendingLines, startingWith first: PendingLines.Entry, pruningUntil deadline: Duration?
    ) throws(Failure) {
        let files = JournalFiles(settings.path)
        var journal = try LockedJournal(files.livePath, patience: lockPatience)
        if settings.rotateSize > 0, room(in: journal) <= 0, rotate(files, at: first.time) {
            journal = try LockedJournal(files.livePath, patience: lockPatience)
        }
        if journal.status.size == 0 { retention.noteEmptyLiveFile() }
        // A file that has no room left is one that is never rotated, or that could not be.
        let room = room(in: journal)
        let count = lines.count(filling: room > 0 ? min(room, Self.batchSize) : Self.batchSize)
        retention.beginIfDue(datedLike: first, until: deadline, holding: journal)
        storeFixNumber(of: lines.entries.prefix(count))
        AlarmFlag.update(for: lines.entries.prefix(count), besideJournal: settings.path)
        let batch = warnings.entries(before: lines, format: settings.format) + lines.entries.prefix(count)
        let written = try append(batch, to: journal)
        if settings.reportsLines { lines.stored += storedLines(written, of: batch, endOf: journal) }
        markWritten(count, of: &lines)
        appendToReadableFile(batch.flatMap { $0.readable })
    }

    /// The bytes left until rotation. Tags that pruning has repeated do not count, or they alone could fill each new
    /// file.
    private func room(in journal: LockedJournal) -> Int {
        settings.rotateSize - (journal.status.size - retention.carriedBytes)
    }

    /// Returns each entry's line as it was written.
    private mutating func append(_ batch: [PendingLines.Entry], to journal: LockedJournal) throws(Failure) -> [[UInt8]]
    {
        guard batch.contains(where: { $0.isLandmark }) else {
            try journal.append(batch.flatMap { $0.bytes })
            return batch.map { $0.bytes }
        }
        var order: TimeOrder
        if let known, known.status == (try journal.file.status()) {
            order = known.order
        } else {
            order = try TimeOrder(endOf: journal.file)
        }
        let written = batch.map { order.line(for: $0) }
        try journal.append(written.flatMap { $0 })
        known = (try? journal.file.status()).map { ($0, order) }
        return written
    }

    /// `written` are the last lines of `journal`, with their line ends.
    private func storedLines(_ written: [[UInt8]], of batch: [PendingLines.Entry], endOf journal: LockedJournal)
        -> [StoredLine]
    {
        guard let status = try? journal.file.status() else { return [] }
        var offset = status.size - written.reduce(0) { $0 + $1.count }
        return zip(batch, written).map { entry, line in
            defer { offset += line.count }
            let mark = LineMark(line.dropLast(), at: offset, inode: status.inode, time: entry.time)
            return StoredLine(journal: settings.path, name: entry.name, time: entry.time, mark: mark)
        }
    }

    /// The number is stored before its fix. A power cut between the two may then skip a number, but never repeats one.
    private mutating func storeFixNumber(of entries: ArraySlice<PendingLines.Entry>) {
        guard let number = entries.last(where: { $0.fixNumber != nil })?.fixNumber else { return }
        do throws(Failure) {
            try FixNumberFile(besideJournal: settings.path).write(number)
            warnings.clear(.number)
        } catch {
            warnings.raise(Problem(.number, "\(error.message) After a restart, the numbers of fixes may repeat."))
        }
    }

    /// A failure here becomes a warning, and does not fail the write.
    private mutating func appendToReadableFile(_ lines: [ReadableLine]) {
        guard let path = settings.readable, !lines.isEmpty else { return }
        do throws(Failure) {
            try ReadableFile(path).append(lines, units: settings.units, mountedDevice: mountedDevice)
            warnings.clear(.readable)
        } catch {
            warnings.raise(Problem(.readable, "\(error.message) The journal itself is not affected."))
        }
    }

    /// Returns false if the file cannot be rotated. It then keeps growing, so no record is lost.
    private mutating func rotate(_ files: JournalFiles, at time: Timestamp) -> Bool {
        do throws(Failure) {
            let target = files.nextRotatedPath(at: time)
            guard !Files.exists(target) else { throw Errno(EEXIST).writing(target) }
            try Files.rename(files.livePath, to: target)
            if let readable = settings.readable { ReadableFile(readable).rotate(like: target) }
            warnings.clear(.rotation)
            return true
        } catch {
            let reason = error.errno?.reason ?? error.cause
            warnings.raise(Problem(.rotation, "Cannot rotate the journal: \(reason). Let pinfix write to its folder."))
            return false
        }
    }

    private mutating func markWritten(_ count: Int, of lines: inout PendingLines) {
        lines.removeFirst(count)
        lines.dropped = 0
        warnings.markWritten()
    }

    // MARK: Writing to a stream

    /// Opens a terminal, a pipe or /dev/null, which is neither locked, synced nor rotated. Returns nil for a file.
    private func openStream() throws(Failure) -> File? {
        if let standard = Self.standardStream(settings.path) { return File(standard, name: settings.path) }
        return settings.isFile ? nil : try File(writing: settings.path, flags: O_WRONLY | O_NONBLOCK)
    }

    private mutating func write(_ lines: inout PendingLines, to stream: File) throws(Failure) {
        while let entry = lines.entries.first {
            guard stream.descriptor.wait(for: POLLOUT, timeout: Self.streamTimeout) else {
                throw Errno(EWOULDBLOCK).writing(stream.name)
            }
            let batch = warnings.entries(before: lines, format: settings.format) + [entry]
            try stream.write(batch.flatMap { $0.bytes }[...])
            markWritten(1, of: &lines)
        }
    }
}
