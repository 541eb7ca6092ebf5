import Glibc
import PinfixLinux
import PinfixTextFile

/// The live file of a journal, open for appending and locked against other writers until it is let go.
struct LockedJournal {
    let file: File
    let status: FileStatus
    private let path: String

    /// Any reader can take the lock too, so the wait for it must end.
    private static let lockTimeout: Duration = .seconds(1)

    /// Creates the file and its folders if they are missing.
    init(_ path: String) throws(Failure) {
        let deadline = Clocks.monotonic + Self.lockTimeout
        self.path = path
        repeat {
            let opened = try Self.open(path)
            if flock(opened.descriptor.number, LOCK_EX | LOCK_NB) != 0, errno == EWOULDBLOCK {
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
        throw Errno(EWOULDBLOCK).writing(path)
    }

    /// Appends whole lines with one write and syncs them. On failure the file is as it was before.
    func append(_ lines: [UInt8]) throws(Failure) {
        let size = try file.status().size
        var tail = try BackwardLines(file)
        let mending = Self.mending(for: try tail.previous()?.bytes ?? [], in: file, tail.encoding, size: size)
        do throws(Failure) {
            try file.write(mending[...] + TextEncoding.utf8.convert(lines[...], to: tail.encoding))
            try file.syncData()
            if size == 0 { try Self.syncFolder(Files.folder(of: path)) }
        } catch {
            // Part of a line may have fitted, and a failed sync may have lost any of it. All will be written again.
            if (try? file.status().size) != size { try? file.truncate(to: size) }
            throw error
        }
    }

    /// What must follow a last line that has no line end, so that it cannot swallow the next record.
    private static func mending(
        for last: ArraySlice<UInt8>, in file: File, _ encoding: TextEncoding, size: Int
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

    /// Opens a file for appending. A new one is for its owner and the group dialout.
    static func open(_ path: String, syncs: Bool = true) throws(Failure) -> File {
        let flags = O_RDWR | O_APPEND | O_NONBLOCK
        do throws(Failure) { return try File(writing: path, flags: flags) } catch {
            guard error.errno?.code == ENOENT else { throw error }
        }
        let folder = Files.folder(of: path)
        if syncs { try makeFolder(folder) } else { try Files.makeFolder(folder) }
        let file: File
        do throws(Failure) { file = try File(writing: path, flags: flags | O_CREAT | O_EXCL, mode: 0o600) } catch {
            guard error.errno?.code == EEXIST else { throw error }
            return try File(writing: path, flags: flags)
        }
        // Root gives the file to whoever owns the folder, or the service could not write to it afterwards.
        // These fail for a user outside the group, and on FAT; the journal works all the same.
        if geteuid() == 0, let home = try? Files.status(folder) {
            _ = fchown(file.descriptor.number, home.owner, home.group)
        }
        if let dialout = Account.dialout?.number { _ = fchown(file.descriptor.number, uid_t.max, dialout) }
        _ = fchmod(file.descriptor.number, 0o660)
        return file
    }

    private static func makeFolder(_ folder: String) throws(Failure) {
        let parent = Files.folder(of: folder)
        guard !Files.exists(folder), parent != folder else { return }
        try makeFolder(parent)
        try Files.makeFolder(folder)
        try syncFolder(parent)
    }

    private static func syncFolder(_ folder: String) throws(Failure) {
        do throws(Failure) { try Files.syncFolder(folder) } catch {
            // Some file systems cannot sync a folder, and some folders may be written but not read.
            guard error.errno?.code == EINVAL || error.isPermission else { throw error }
        }
    }
}
