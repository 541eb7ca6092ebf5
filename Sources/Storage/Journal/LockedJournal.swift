import Glibc
import PinfixLinux
import PinfixTextFile

/// The live file of a journal, open for appending. Other writers are locked out for as long as this value exists.
struct LockedJournal {
    let file: File
    /// As it was when the lock was taken.
    let status: FileStatus

    /// Any user who may read the journal can take its lock and keep it, so the wait has a limit.
    static let usualPatience: Duration = .seconds(1)
    private static let retryMicroseconds: UInt32 = 2000

    /// Creates the file and its folders if they are missing. It waits for the lock for as long as `patience`.
    init(_ path: String, patience: Duration = usualPatience) throws(Failure) {
        try self.init(locking: path, patience: patience)
        // An editor may have saved the journal in another encoding. Records are appended in UTF-8 only.
        guard try file.needsDecoding() else { return }
        try file.convertToUTF8(at: path)
        self = try LockedJournal(locking: path, patience: patience)
    }

    private init(locking path: String, patience: Duration) throws(Failure) {
        let deadline = Clocks.monotonic + patience
        repeat {
            let opened = try File.appending(to: path, syncsFolders: true)
            if flock(opened.descriptor.number, LOCK_EX | LOCK_NB) != 0, errno == EWOULDBLOCK {
                usleep(Self.retryMicroseconds)
                continue
            }
            let openedStatus = try opened.status()
            // The writer that had the lock before may have rotated the file since it was opened. Then open the new one.
            if (try? Files.status(path))?.inode == openedStatus.inode {
                file = opened
                status = openedStatus
                return
            }
        } while Clocks.monotonic < deadline
        throw Errno(EWOULDBLOCK).writing(path)
    }

    /// Appends whole lines with one write and syncs them. If it fails, the file is left as it was.
    func append(_ lines: [UInt8]) throws(Failure) {
        let size = try file.status().size
        let ending = try endingForTornLine(size: size)
        do throws(Failure) {
            try file.write(ArraySlice(ending.utf8) + lines)
            try file.syncData()
            if size == 0 { try Files.syncFolderIfPossible(Files.folder(of: file.name)) }
        } catch {
            // Only part of a line may have fitted, or the sync may have lost some. The caller writes all of them again.
            if (try? file.status().size) != size { try? file.truncate(to: size) }
            throw error
        }
    }

    /// What to append to a last line that has no line end, so that the next record begins on a line of its own.
    private func endingForTornLine(size: Int) throws(Failure) -> String {
        guard try file.endsInMidLine(size: size) else { return "" }
        var lines = BackwardLines(file, before: size)
        guard let last = try lines.previous(), !last.isEnded else { return "\n" }
        // A line end alone would make a fix that was cut off in mid-number look whole. The extra word keeps it damaged.
        if case .damaged = JournalLine(last.bytes, isEnded: false),
            case .record = JournalLine(last.bytes, isEnded: true)
        {
            return " torn\n"
        }
        return "\n"
    }
}

extension File {
    /// Whether the file's last line has no line end, as after a power cut.
    func endsInMidLine(size: Int) throws(Failure) -> Bool {
        guard size > 0, let last = try bytes(in: size - 1..<size).first else { return false }
        return last != .lineFeed && last != .carriageReturn
    }
}
