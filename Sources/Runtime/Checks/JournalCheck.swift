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
        let problems = [
            rotationWarning,
            journal.readable.flatMap(Self.failure(appendingTo:)),
            latestPath.flatMap(Self.failure(creating:)),
            spaceProblem,
        ].compactMap { $0 }
        return problems.contains { $0.isFailure } ? problems : problems + [lastRecord]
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
        let folder = Self.nearestFolder(above: journal.path)
        guard journal.rotateSize > 0, let error = accessError(folder, mode: W_OK) else { return nil }
        return Finding(
            .journal, .warning, "The journal cannot be rotated, because \(folder) cannot be written: \(error.reason).",
            remedy: "Let pinfix write to that folder, or set 'rotate-size = 0'.")
    }

    private var spaceProblem: Finding? {
        var disk = statvfs()
        guard statvfs(Self.nearestFolder(above: journal.path), &disk) == 0, disk.f_blocks > 0 else { return nil }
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
            guard let last = try reader.next() else { return Finding(.journal, .passed, "\(path) has no records yet.") }
            return Finding(.journal, .passed, "\(path) ends with '\(last.event)' at \(last.time.iso8601).")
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
        accessError(nearestFolder(above: path), mode: W_OK | X_OK).map { failure($0, writing: path) }
    }

    private static func failure(_ error: Errno, writing path: String) -> Finding {
        Finding(.journal, error.writing(path)).about(path, denial: Denial(error, at: path))
    }

    /// The deepest folder above `path` that exists. A symbolic link at `path` is followed first.
    private static func nearestFolder(above path: String) -> String {
        var folder = Files.folder(of: JournalFiles(path).livePath)
        while accessError(folder, mode: F_OK)?.code == ENOENT, Files.folder(of: folder) != folder {
            folder = Files.folder(of: folder)
        }
        return folder
    }
}
