import Glibc
import PinfixJournal
import PinfixLinux
import PinfixText

/// A file that the service may append to, rotate and prune while it is being copied.
struct RotatingFile {
    private let files: JournalFiles

    /// How often to look for files that were rotated during the copy. Without a limit, the copy of a journal that
    /// rotates faster than the stick can be written would never end.
    private static let mostRounds: Int = 8
    /// A writer's lock is waited for this many times, 1 s in all.
    private static let lockAttempts: Int = 100
    private static let retryMicroseconds: UInt32 = 10_000

    init(_ path: String) { files = JournalFiles(path) }

    var exists: Bool {
        guard let status = try? Files.status(files.livePath) else { return files.hasOldFiles }
        return status.kind == .regular
    }

    /// Copies the live file as `name`, and each older file as `name` with its stamp. No line is missed or doubled.
    ///
    /// The live file is copied last. If the service prunes an old file before it is copied, its tags are there by then.
    func copy(to folder: CopyFolder, as name: String) throws(Failure) {
        var copied: Set<String> = []
        var live: File?
        for _ in 0..<Self.mostRounds {
            live = try File.ifExists(reading: files.livePath)
            // The live file may have been rotated since it was opened. Copy only the files that are older than it.
            let older = files.packed + files.rotated(before: live?.descriptor)
            let waiting = older.filter { !copied.contains($0) }
            if waiting.isEmpty { break }
            copied.formUnion(waiting)
            for path in waiting {
                guard let file = try File.ifExists(reading: path) else { continue }
                let ending = String(decoding: path.utf8.dropFirst(files.livePath.utf8.count), as: UTF8.self)
                try Self.copy(file, to: try folder.output(name + ending))
            }
        }
        let output = try folder.output(name)
        if let live { try Self.copy(live, to: output) } else { try output.finish() }
    }

    private static func copy(_ file: File, to output: Output) throws(Failure) {
        var chunk = [UInt8](repeating: 0, count: Output.chunkSize)
        var remaining = try sizeBetweenWrites(of: file)
        while remaining > 0 {
            let count = min(try file.read(into: &chunk), remaining)
            if count == 0 { break }
            remaining -= count
            output.buffer.append(bytes: chunk[..<count])
            try output.drain()
        }
        try output.finish()
    }

    /// The file's size at a moment when no line is half written, which is when no writer holds its lock.
    /// If the lock is not released in time, it returns the size anyway.
    private static func sizeBetweenWrites(of file: File) throws(Failure) -> Int {
        for _ in 0..<lockAttempts {
            if flock(file.descriptor.number, LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK { break }
            usleep(retryMicroseconds)
        }
        defer { flock(file.descriptor.number, LOCK_UN) }
        return try file.status().size
    }
}
