import Glibc
import PinfixJournal
import PinfixLinux
import PinfixText

/// A file that the service may append to, rotate and prune while it is being copied.
struct RotatingFile {
    private let files: JournalFiles

    /// A journal that rotates faster than the stick takes it would never be caught up with.
    private static let mostRounds: Int = 8

    init(_ path: String) { files = JournalFiles(path) }

    var exists: Bool { (try? Files.status(files.livePath)).map { $0.kind == .regular } ?? !files.rotated.isEmpty }

    /// Copies it as `name`, and its rotated files as `name` with their stamps, with no line missed or doubled.
    ///
    /// The live file goes last: tags move there from a file that is pruned before its turn.
    func copy(to folder: CopyFolder, as name: String) throws(Failure) {
        var copied: Set<String> = []
        var live: Descriptor?
        for _ in 0..<Self.mostRounds {
            live = try Self.open(files.livePath)
            let inode = try? live?.status().inode
            // The open file may have been rotated already, and then it and all after it are not older.
            let older = files.rotated.prefix { inode == nil || (try? Files.status($0))?.inode != inode }
            let waiting = older.filter { copied.insert($0).inserted }
            if waiting.isEmpty { break }
            for path in waiting {
                guard let file = try Self.open(path) else { continue }
                let stamp = String(decoding: path.utf8.dropFirst(files.livePath.utf8.count), as: UTF8.self)
                try Self.copy(file, at: path, to: try folder.output(name + stamp))
            }
        }
        let output = try folder.output(name)
        if let live { try Self.copy(live, at: files.livePath, to: output) } else { try output.finish() }
    }

    /// Nil if it has gone.
    private static func open(_ path: String) throws(Failure) -> Descriptor? {
        do throws(Errno) { return try Descriptor(path: path, flags: O_RDONLY | O_NONBLOCK) } catch {
            guard error.isMissing else { throw error.reading(path) }
            return nil
        }
    }

    private static func copy(_ file: Descriptor, at path: String, to output: Output) throws(Failure) {
        var chunk = [UInt8](repeating: 0, count: Output.chunkSize)
        var left: Int
        do throws(Errno) { left = try sizeBetweenWrites(of: file) } catch { throw error.reading(path) }
        while left > 0 {
            let count: Int
            do throws(Errno) { count = min(try file.readWaiting(into: &chunk), left) } catch {
                throw error.reading(path)
            }
            if count == 0 { break }
            left -= count
            output.buffer.append(bytes: chunk[..<count])
            try output.drain()
        }
        try output.finish()
    }

    /// Writers hold the lock while a line is half written. One that keeps it for a second is not waited for.
    private static func sizeBetweenWrites(of file: Descriptor) throws(Errno) -> Int {
        for _ in 0..<100 {
            if flock(file.number, LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK { break }
            usleep(10_000)
        }
        defer { flock(file.number, LOCK_UN) }
        return try file.status().size
    }
}
