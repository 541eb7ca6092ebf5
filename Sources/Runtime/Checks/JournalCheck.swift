import Glibc
import PinfixJournal
import PinfixLinux
import PinfixRecords
import PinfixSettings

/// Checks whether this process can write the journal, `where.txt` and `latest.json`. It writes nothing.
struct JournalCheck {
    /// With fewer free bytes than this, the disk gets a warning.
    private static let lowSpace: UInt64 = 16 << 20

    private let journal: JournalSettings
    private let latestPath: String?

    init(_ settings: Settings) {
        journal = settings.serviceJournal
        latestPath = settings.latestPath(hasSocket: Files.exists(settings.socket))
    }

    var findings: [Finding] {
        let path = journal.path
        guard journal.isFile else { return [streamFinding] }
        // The side files usually share the journal's folder, so they would only repeat its failure.
        if let failure = Self.failure(appendingTo: path) { return [failure] }
        let others = [
            rotationWarning,
            journal.readable.flatMap { Self.failure(appendingTo: $0) ?? writable(sideFile: $0) },
            // latest.json is never written in place. A new file is renamed over it.
            latestPath.flatMap { Self.failure(creating: $0) ?? writable(sideFile: $0) },
            spaceProblem,
        ]
        return [lastRecord] + others.compactMap { $0 }
    }

    /// A side file gets a line of its own only if it is in another folder than the journal.
    private func writable(sideFile path: String) -> Finding? {
        guard Folder.holding(path) != Folder.holding(journal.path) else { return nil }
        return Self.passed("\(path) can be written.", path: path)
    }

    /// The finding for an `output` that is no regular file. It is not opened, because closing a pipe again would tell
    /// its reader that the data has ended.
    private var streamFinding: Finding {
        let path = journal.path
        if JournalWriter.standardStream(path) == nil {
            if (try? Files.status(path))?.kind == .directory { return Self.failure(Errno(EISDIR), writing: path) }
            if let error = accessError(path, mode: W_OK) { return Self.failure(error, writing: path) }
        }
        return Finding(.journal, .passed, "Records go to \(path), which is a stream and not a file.")
    }

    /// Rotation renames the journal, which needs write permission on its folder.
    private var rotationWarning: Finding? {
        let folder = Folder.nearest(above: journal.path)
        guard journal.rotateSize > 0, let error = accessError(folder, mode: W_OK) else { return nil }
        return Finding(
            .journal, .warning, "The journal cannot be rotated, because \(folder) cannot be written: \(error.reason).",
            remedy: "Let pinfix write to that folder, or set 'rotate-size = 0'.")
    }

    private var spaceProblem: Finding? {
        var disk = statvfs()
        guard statvfs(Folder.nearest(above: journal.path), &disk) == 0, disk.f_blocks > 0 else { return nil }
        let freeBytes = UInt64(disk.f_bavail) &* UInt64(disk.f_frsize)
        guard freeBytes < Self.lowSpace else { return nil }
        return Finding(
            .journal, freeBytes == 0 ? .failed(.inputOutput) : .warning,
            "The journal's disk has \(String(freeBytes / 1024)) KiB free.",
            remedy: "Free some space, or set 'keep' so that old journals are removed.")
    }

    private var lastRecord: Finding {
        let path = journal.path
        do throws(Failure) {
            var reader = try BackwardReader(path)
            guard let last = try reader.next() else { return Self.passed("\(path) has no records yet.", path: path) }
            return Self.passed("\(path) ends with '\(last.event)' at \(last.time.iso8601).", path: path)
        } catch {
            return Finding(.journal, error)
        }
    }

    /// Opens the file as the journal's writer does. If it does not exist yet, checks that it could be created.
    private static func failure(appendingTo path: String) -> Finding? {
        if let unmounted = FileLocation(path).mountFailure { return Finding(.journal, unmounted) }
        do throws(Errno) {
            _ = try Descriptor(path: path, flags: O_RDWR | O_APPEND | O_NONBLOCK)
            return nil
        } catch {
            return error.code == ENOENT ? failure(creating: path) : failure(error, writing: path)
        }
    }

    /// Checks that a new file could be put at `path`, together with any folders that are missing above it.
    private static func failure(creating path: String) -> Finding? {
        let folder = Folder.nearest(above: path)
        // On a read-only mount the kernel may name missing rights first, but more rights would not help.
        if Folder.isReadOnly(folder) { return failure(Errno(EROFS), writing: path) }
        guard let error = accessError(folder, mode: W_OK | X_OK) else { return nil }
        var finding = failure(error, writing: path)
        if finding.denial?.reason == .forbidden { finding.denial?.reason = .forbiddenFolder }
        return finding
    }

    private static func passed(_ message: String, path: String) -> Finding {
        var finding = Finding(.journal, .passed, message).about(path)
        finding.folderIdentity = Folder.identity(of: Folder.holding(path))
        return finding
    }

    private static func failure(_ error: Errno, writing path: String) -> Finding {
        Finding(.journal, error.writing(path)).about(path, denial: Denial(error, at: path))
    }
}
