import Glibc
import PinfixTextFile

package struct JournalSettings: Equatable, Sendable {
    package var path: String
    package var format: RecordFormat
    /// The size in bytes past which the file moves to a dated name. Zero means never.
    package var rotateSize: Int
    /// How many rotated files to keep. Nil keeps all.
    package var keep: Int?

    package init(path: String, format: RecordFormat = .text, rotateSize: Int = 64 << 20, keep: Int? = nil) {
        self.path = path
        self.format = format
        self.rotateSize = rotateSize
        self.keep = keep
    }
}

/// Appends, syncs, rotates and prunes, and waits for the disk while it does.
///
/// The file is open only during `write`, so it may be moved or deleted at any time.
package struct JournalWriter {
    /// The most that one write takes, so that a long queue is never in memory twice.
    private static let batchSize: Int = 64 << 10

    package var settings: JournalSettings { didSet { if settings != oldValue { pruner = nil } } }
    /// How long one `write` may spend on reading old files for `keep`. Nil is as long as it takes.
    private let pruningTime: Duration?
    private var pruner: Pruner?
    /// Whether a prune that an earlier run left unfinished has been looked for.
    private var hasLookedBack: Bool = false
    /// By the monotonic clock. A prune that has failed is not begun again before then.
    private var nextPrune: Duration = .zero
    private var rotationProblem: String?
    private var hasReportedRotationProblem: Bool = false

    package init(_ settings: JournalSettings, pruningTime: Duration? = nil) {
        self.settings = settings
        self.pruningTime = pruningTime
    }

    /// Whether `write` has work left even with no lines.
    var isPruning: Bool { pruner != nil }

    /// Returns once the lines are on the disk. What could not be written stays in `lines`.
    package mutating func write(_ lines: inout PendingLines) throws(Failure) {
        let deadline = pruningTime.map { Clocks.monotonic + $0 }
        do throws(Errno) {
            prune(until: deadline)
            while let first = lines.entries.first {
                if let stream = try openStream() {
                    try write(&lines, to: stream, at: first.time)
                } else {
                    try writeBatch(from: &lines, at: first.time, pruningUntil: deadline)
                }
            }
        } catch {
            guard error.code == EWOULDBLOCK else { throw error.writing(settings.path) }
            throw Failure(
                .inputOutput,
                "Cannot write \(settings.path.printable): another program keeps it locked or full. Find it with fuser.")
        }
    }

    private mutating func writeBatch(
        from lines: inout PendingLines, at time: Timestamp, pruningUntil deadline: Duration?
    ) throws(Errno) {
        let files = JournalFiles(settings.path)
        let limit = settings.rotateSize
        var journal = try LockedJournal(files.livePath)
        if limit > 0, journal.status.size >= limit, rotate(files, at: time) {
            journal = try LockedJournal(files.livePath)
        }
        // Also when an earlier write rotated and then found the disk full: deleting is what makes room.
        let mayPrune = limit > 0 && (journal.status.size == 0 || !hasLookedBack) && Clocks.monotonic >= nextPrune
        hasLookedBack = true
        if mayPrune, let keep = settings.keep, pruner?.rotated != files.rotated {
            pruner = Pruner(files, keep: keep, at: time)
            prune(until: deadline, holding: journal)
        }
        let room = limit > journal.status.size ? limit - journal.status.size : Self.batchSize
        let count = lines.count(filling: min(room, Self.batchSize))
        try journal.append(warnings(for: lines, at: time) + lines.entries.prefix(count).flatMap { $0.bytes })
        markWritten(count, of: &lines)
    }

    /// Files that cannot be dealt with now stay until the next rotation.
    private mutating func prune(until deadline: Duration?, holding journal: LockedJournal? = nil) {
        do {
            if try pruner?.advance(until: deadline, holding: journal, format: settings.format) == false { return }
        } catch {
            if deadline != nil { nextPrune = Clocks.monotonic + .seconds(5) }
        }
        pruner = nil
    }

    /// A file that cannot be rotated grows on, which loses nothing.
    private mutating func rotate(_ files: JournalFiles, at time: Timestamp) -> Bool {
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
    private func warnings(for lines: PendingLines, at time: Timestamp) -> [UInt8] {
        var buffer = TextBuffer()
        if lines.dropped > 0 {
            let loss = "\(String(lines.dropped)) records were dropped while the journal could not be written."
            var record = Record(time: time, event: Event.Name.warning.rawValue)
            record["code"] = .word(Problem.Code.dropped.rawValue)
            record["count"] = .integer(lines.dropped)
            record["message"] = .text("\(loss) Keep more of its disk free.")
            record.append(to: &buffer, format: settings.format)
        }
        if let rotationProblem, !hasReportedRotationProblem {
            Record(Event(.warning(Problem(.rotation, rotationProblem)), at: time)).append(
                to: &buffer, format: settings.format)
        }
        return buffer.bytes
    }

    private mutating func markWritten(_ count: Int, of lines: inout PendingLines) {
        lines.removeFirst(count)
        lines.dropped = 0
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
        if let standard = Self.standardStream(settings.path) { return standard }
        guard let kind = try? Files.status(settings.path).kind, kind != .regular else { return nil }
        return try Descriptor(path: settings.path, flags: O_WRONLY | O_NONBLOCK)
    }

    private mutating func write(_ lines: inout PendingLines, to stream: Descriptor, at time: Timestamp) throws(Errno) {
        while let entry = lines.entries.first {
            guard stream.wait(for: POLLOUT, timeout: .seconds(1)) else { throw Errno(EWOULDBLOCK) }
            try stream.write((warnings(for: lines, at: time) + entry.bytes)[...])
            markWritten(1, of: &lines)
        }
    }
}

/// The live file of a journal, open for appending and locked against other writers until it is let go.
struct LockedJournal {
    let file: Descriptor
    let status: FileStatus
    private let path: String

    /// Any reader can take the lock too, so the wait for it must end.
    private static let lockTimeout: Duration = .seconds(1)

    /// Creates the file and its folders if they are missing.
    init(_ path: String) throws(Errno) {
        let deadline = Clocks.monotonic + Self.lockTimeout
        self.path = path
        repeat {
            let opened = try Self.open(path)
            if flock(opened.number, LOCK_EX | LOCK_NB) != 0, errno == EWOULDBLOCK {
                usleep(2000)
                continue
            }
            let found = try opened.status()
            // The writer before us may have rotated the file that we opened.
            if (try? Files.status(path))?.inode == found.inode {
                file = opened
                status = found
                return
            }
        } while Clocks.monotonic < deadline
        throw Errno(EWOULDBLOCK)
    }

    /// Appends whole lines with one write and syncs them. On failure the file is as it was before.
    func append(_ lines: [UInt8]) throws(Errno) {
        let size = try file.status().size
        var tail = try BackwardLines(file)
        let mending = Self.mending(for: try tail.previous()?.bytes ?? [], in: file, tail.encoding, size: size)
        do throws(Errno) {
            try file.write(mending[...] + TextEncoding.utf8.convert(lines[...], to: tail.encoding))
            try systemCall { fdatasync(file.number) }
            if size == 0 { try Self.syncFolder(Files.folder(of: path)) }
        } catch {
            // Part of a line may have fitted, and a failed sync may have lost any of it. All will be written again.
            if (try? file.status().size) != size { _ = ftruncate(file.number, size) }
            throw error
        }
    }

    /// What must follow a last line that has no line end, so that it cannot swallow the next record.
    private static func mending(
        for last: ArraySlice<UInt8>, in file: Descriptor, _ encoding: TextEncoding, size: Int
    ) -> [UInt8] {
        let padding = [UInt8](repeating: 0, count: size % encoding.width)
        let end = (try? file.bytes(in: max(size - encoding.width, 0)..<size)) ?? []
        if size == 0 || padding.isEmpty && end.count == encoding.width && encoding.isLineEnd(in: end, at: 0) {
            return []
        }
        // With a line end alone, a fix that was cut in the middle of a number would pass for a whole one.
        var ending = "\n"
        if case .damaged = JournalLine(last, isEnded: false), case .record = JournalLine(last, isEnded: true) {
            ending = " torn\n"
        }
        return padding + TextEncoding.utf8.convert(ArraySlice(ending.utf8), to: encoding)
    }

    private static func open(_ path: String) throws(Errno) -> Descriptor {
        let flags = O_RDWR | O_APPEND | O_NONBLOCK
        do throws(Errno) { return try Descriptor(path: path, flags: flags) } catch {
            guard error.code == ENOENT else { throw error }
        }
        let folder = Files.folder(of: path)
        try makeFolder(folder)
        let file: Descriptor
        do throws(Errno) { file = try Descriptor(path: path, flags: flags | O_CREAT | O_EXCL, mode: 0o600) } catch {
            guard error.code == EEXIST else { throw error }
            return try Descriptor(path: path, flags: flags)
        }
        // Root gives the file to whoever owns the folder, or the service could not write to it afterwards.
        // These fail for a user outside the group, and on FAT; the journal works all the same.
        if geteuid() == 0, let home = try? Files.status(folder) { _ = fchown(file.number, home.owner, home.group) }
        if let dialout = Account.dialout?.number { _ = fchown(file.number, uid_t.max, dialout) }
        _ = fchmod(file.number, 0o660)
        return file
    }

    private static func makeFolder(_ folder: String) throws(Errno) {
        let parent = Files.folder(of: folder)
        guard !Files.exists(folder), parent != folder else { return }
        try makeFolder(parent)
        try Files.makeFolder(folder)
        try syncFolder(parent)
    }

    private static func syncFolder(_ folder: String) throws(Errno) {
        do throws(Errno) { try Files.syncFolder(folder) } catch {
            // Some file systems cannot sync a folder, and some folders may be written but not read.
            guard error.code == EINVAL || error.isPermission else { throw error }
        }
    }
}
