import Geo
import Glibc
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText

package struct JournalSettings: Equatable, Sendable {
    package var path: String
    package var format: RecordFormat
    /// The size in bytes past which the file moves to a dated name. Zero means never.
    package var rotateSize: Int
    /// How many rotated files to keep. Nil keeps all.
    package var keep: Int?
    /// A `rotate-size` so small that its unit was probably forgotten. `rotateSize` is then zero.
    package var ambiguousSize: Int?
    /// The path of the file for people, if there is to be one.
    package var readable: String?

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

    package var settings: JournalSettings {
        didSet {
            guard settings != oldValue else { return }
            pruner = nil
            hasLookedBack = false
            mountedDevice = nil
        }
    }
    /// How long one `write` may spend on reading old files for `keep`. Nil is as long as it takes.
    private let pruningTime: Duration?
    private var pruner: Pruner?
    /// Whether a prune that an earlier run left unfinished has been looked for.
    private var hasLookedBack: Bool = false
    /// By the monotonic clock. A prune that has failed is not begun again before then.
    private var nextPrune: Duration = .zero
    /// Tags that were carried into the live file do not count towards its size, or they could fill it alone.
    private var carried: Int = 0
    /// The journal's device when its disk was last found to be mounted.
    private var mountedDevice: UInt?
    /// What is wrong beside the records themselves. Each is written once, until it has been mended.
    private var problems: [Problem.Code: (message: String, isWritten: Bool)] = [:]

    package init(_ settings: JournalSettings, pruningTime: Duration? = nil) {
        self.settings = settings
        self.pruningTime = pruningTime
    }

    /// Whether `write` has work left even with no lines.
    var isPruning: Bool { pruner != nil }

    /// Returns once the lines are on the disk. What could not be written stays in `lines`.
    package mutating func write(_ lines: inout PendingLines) throws(Failure) {
        let deadline = pruningTime.map { Clocks.monotonic + $0 }
        try requireMountedDisk()
        do throws(Failure) {
            prune(until: deadline)
            while let first = lines.entries.first {
                if let stream = try openStream() {
                    try write(&lines, to: stream, at: first.time)
                    continue
                }
                do throws(Failure) { try writeBatch(from: &lines, at: first.time, pruningUntil: deadline) } catch {
                    guard error.isFull, makeRoom(at: first.time, until: deadline) else { throw error }
                }
            }
        } catch {
            guard error.errno?.code == EWOULDBLOCK else { throw error.errno?.writing(settings.path) ?? error }
            throw Failure(
                .inputOutput,
                "Cannot write \(settings.path.printable): another program keeps it locked or full.",
                remedy: "Find it with fuser.")
        }
    }

    /// Under the mount point of a missing stick, records would land on the card and be hidden when the stick comes.
    private mutating func requireMountedDisk() throws(Failure) {
        let location = FileLocation(settings.path)
        guard location.device != mountedDevice, settings.isFile else { return }
        if let failure = location.mountFailure { throw failure }
        mountedDevice = location.device
    }

    private mutating func writeBatch(
        from lines: inout PendingLines, at time: Timestamp, pruningUntil deadline: Duration?
    ) throws(Failure) {
        let files = JournalFiles(settings.path)
        var journal = try LockedJournal(files.livePath)
        if settings.rotateSize > 0, journal.status.size - carried >= settings.rotateSize, rotate(files, at: time) {
            journal = try LockedJournal(files.livePath)
        }
        if journal.status.size == 0 { carried = 0 }
        let room = settings.rotateSize - (journal.status.size - carried)
        if journal.status.size == 0 || !hasLookedBack, beginPrune(at: time) { prune(until: deadline, holding: journal) }
        hasLookedBack = true
        let count = lines.count(filling: room > 0 ? min(room, Self.batchSize) : Self.batchSize)
        let batch = warnings(for: lines, at: time) + lines.entries.prefix(count)
        try journal.append(batch.flatMap { $0.bytes })
        markWritten(count, of: &lines)
        guard let readable = settings.readable, batch.contains(where: { $0.summary != nil }) else { return }
        do throws(Failure) {
            try ReadableFile(readable).append(batch, mounted: mountedDevice)
            problems[.readable] = nil
        } catch {
            note(.readable, "\(error.message) The journal is whole.")
        }
    }

    /// Returns whether there is a new prune to do.
    private mutating func beginPrune(at time: Timestamp) -> Bool {
        let files = JournalFiles(settings.path)
        guard settings.rotateSize > 0, let keep = settings.keep, Clocks.monotonic >= nextPrune,
            pruner?.rotated != files.rotated
        else { return false }
        pruner = Pruner(files, keep: keep, at: time)
        return true
    }

    /// On a full disk, deletes what `keep` does not cover. Returns whether anything has gone.
    private mutating func makeRoom(at time: Timestamp, until deadline: Duration?) -> Bool {
        guard beginPrune(at: time), let oldest = pruner?.expired.first else {
            if pruner?.expired.isEmpty == true { pruner = nil }
            return false
        }
        prune(until: deadline)
        return !Files.exists(oldest)
    }

    /// Files that cannot be dealt with now stay until the next rotation.
    private mutating func prune(until deadline: Duration?, holding journal: LockedJournal? = nil) {
        do {
            if try pruner?.advance(until: deadline, holding: journal, format: settings.format) == false { return }
        } catch {
            if deadline != nil { nextPrune = Clocks.monotonic + .seconds(5) }
        }
        guard let finished = pruner.take() else { return }
        carried += finished.carried
        for path in finished.expired where !Files.exists(path) {
            settings.readable.map(ReadableFile.init)?.remove(like: path)
        }
    }

    /// A file that cannot be rotated grows on, which loses nothing.
    private mutating func rotate(_ files: JournalFiles, at time: Timestamp) -> Bool {
        do throws(Failure) {
            let target = files.nextRotatedPath(at: time)
            guard !Files.exists(target) else { throw Errno(EEXIST).writing(target) }
            try Files.rename(files.livePath, to: target)
            settings.readable.map(ReadableFile.init)?.rotate(like: target)
            problems[.rotation] = nil
            return true
        } catch {
            note(
                .rotation,
                "Cannot rotate the journal: \(error.errno?.reason ?? error.cause). Let pinfix write to its folder.")
            return false
        }
    }

    private mutating func note(_ code: Problem.Code, _ message: String) {
        problems[code] = (message, problems[code]?.isWritten ?? false)
    }

    /// The writer's own records. They go first, so that the last line still shows where things stand.
    private func warnings(for lines: PendingLines, at time: Timestamp) -> [PendingLines.Entry] {
        var own = PendingLines()
        if lines.dropped > 0 {
            let loss = "\(String(lines.dropped)) records were dropped while the journal could not be written."
            var record = Record(time: time, event: Event.Name.warning.rawValue)
            record["code"] = .word(Problem.Code.dropped.rawValue)
            record["count"] = .integer(lines.dropped)
            record["message"] = .text("\(loss) Keep more of its disk free.")
            own.append(record, format: settings.format)
        }
        for (code, problem) in problems where !problem.isWritten {
            own.append(Record(Event(.warning(Problem(code, problem.message)), at: time)), format: settings.format)
        }
        return own.entries
    }

    private mutating func markWritten(_ count: Int, of lines: inout PendingLines) {
        lines.removeFirst(count)
        lines.dropped = 0
        for code in problems.keys { problems[code]?.isWritten = true }
    }

    /// Under systemd these are sockets, which cannot be opened by name.
    package static func standardStream(_ path: String) -> Descriptor? {
        switch path {
        case "-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1": .standardOutput
        case "/dev/stderr", "/dev/fd/2", "/proc/self/fd/2": .standardError
        default: nil
        }
    }

    /// A terminal, pipe or /dev/null, which has no end to mend and nothing to sync. Nil for a file.
    private func openStream() throws(Failure) -> File? {
        if let standard = Self.standardStream(settings.path) { return File(standard, name: settings.path) }
        guard let kind = try? Files.status(settings.path).kind, kind != .regular else { return nil }
        return try File(writing: settings.path, flags: O_WRONLY | O_NONBLOCK)
    }

    private mutating func write(_ lines: inout PendingLines, to stream: File, at time: Timestamp) throws(Failure) {
        while let entry = lines.entries.first {
            guard stream.descriptor.wait(for: POLLOUT, timeout: .seconds(1)) else {
                throw Errno(EWOULDBLOCK).writing(stream.name)
            }
            try stream.write((warnings(for: lines, at: time) + [entry]).flatMap { $0.bytes }[...])
            markWritten(1, of: &lines)
        }
    }
}
