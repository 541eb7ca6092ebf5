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

    /// After a failed read, reading goes on at the next multiple of this size, which is the unit of the kernel's cache.
    private static let pageSize: Int = 4096

    init(_ path: String) { files = JournalFiles(path) }

    var exists: Bool {
        guard let status = try? Files.status(files.livePath) else { return files.hasOldFiles }
        return status.kind == .regular
    }

    /// Copies the live file as `name`, and each older file as `name` with its stamp. No line is missed or doubled.
    ///
    /// The live file is copied last. If the service prunes an old file before it is copied, its tags are there by then.
    ///
    /// What a failing card cannot read is left out. Returns a message for each file of which something is missing.
    func copy(to folder: CopyFolder, as name: String) throws(Failure) -> [String] {
        var gaps: [String] = []
        var copied: Set<String> = []
        var live: File?
        for _ in 0..<Self.mostRounds {
            live = try Self.open(files.livePath, gaps: &gaps)
            // The live file may have been rotated since it was opened. Copy only the files that are older than it.
            let older = files.packed + files.rotated(before: live?.descriptor)
            let waiting = older.filter { !copied.contains($0) }
            if waiting.isEmpty { break }
            copied.formUnion(waiting)
            for path in waiting {
                guard let file = try Self.open(path, gaps: &gaps) else { continue }
                let ending = String(decoding: path.utf8.dropFirst(files.livePath.utf8.count), as: UTF8.self)
                try Self.copy(file, to: try folder.output(name + ending), gaps: &gaps)
            }
        }
        let output = try folder.output(name)
        if let live { try Self.copy(live, to: output, gaps: &gaps) } else { try output.finish() }
        return gaps
    }

    private static func open(_ path: String, gaps: inout [String]) throws(Failure) -> File? {
        do throws(Failure) {
            return try File.ifExists(reading: path)
        } catch {
            guard !error.isPermission else { throw error }
            gaps.append("\(error.cause) That file is left out.")
            return nil
        }
    }

    private static func copy(_ file: File, to output: Output, gaps: inout [String]) throws(Failure) {
        var chunk = [UInt8](repeating: 0, count: Output.chunkSize)
        let size = try sizeBetweenWrites(of: file)
        var offset = 0
        var unread: (count: Int, cause: String)?
        while offset < size {
            var count: Int
            do throws(Failure) {
                count = min(try file.read(into: &chunk, at: offset), size - offset)
            } catch {
                // Zeros stand for what is missing. Readers skip a line that has them, so no cut line passes for whole.
                count = min(pageSize - offset % pageSize, size - offset)
                chunk.replaceSubrange(..<count, with: repeatElement(0, count: count))
                unread = ((unread?.count ?? 0) + count, error.cause)
            }
            if count == 0 { break }
            offset += count
            output.buffer.append(bytes: chunk[..<count])
            try output.drain()
        }
        try output.finish()
        if let unread { gaps.append("\(unread.cause) \(String(unread.count)) of its bytes are left out.") }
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
