import Geo
import PinfixLinux
import PinfixRecords
import PinfixText

/// The names of a journal's files: the live file `fixes.log`, and rotated ones such as `fixes.log.20261225T081403Z`.
package struct JournalFiles {
    /// Where the live file is or will be, with symbolic links followed.
    package let livePath: String

    /// A stamp is the time in the name of a rotated file. It has no colons, which FAT does not allow.
    static let stampLength: Int = "20261225T081403Z".utf8.count
    /// More links in a row than this are taken for a loop.
    private static let mostLinks: Int = 16
    /// What the usual compressors and archivers add to a name.
    private static let packedEndings: [String] = [
        ".gz", ".xz", ".zst", ".bz2", ".lz4", ".lz", ".lzma", ".lzo", ".br", ".Z", ".zip", ".7z", ".rar", ".tgz",
    ]

    package init(_ path: String) {
        // Links are followed one by one, because realpath fails when the file that a link names has been rotated away.
        var target = path
        for _ in 0..<Self.mostLinks {
            guard let next = Files.target(ofLink: target) else { break }
            let isAbsolute = next.utf8.first == UInt8(ascii: "/")
            target = isAbsolute ? next : Files.folder(of: target) + "/" + next
        }
        livePath = target
    }

    /// Throws if `path` is a journal. For most commands `--output` names the journal to read, so a user may give a
    /// journal to a command for which it names the file to write.
    package static func refuseToReplace(_ path: String) throws(Failure) {
        guard isJournal(path) else { return }
        let problem = "\(path.printable) is a journal, and would be replaced."
        throw Failure(.usage, problem, remedy: "Here -o and --output name the file to write: give it another name.")
    }

    /// Whether one of the file's first lines is a record. The very first may be damaged.
    package static func isJournal(_ path: String) -> Bool {
        guard (try? Files.status(path))?.kind == .regular else { return false }
        var reader = JournalReader(files: [path])
        for _ in 0..<8 {
            if case .record? = try? reader.next() { return true }
        }
        return false
    }

    /// The rotated files, oldest first.
    package var rotated: [String] { stamped.filter { $0.ending.isEmpty }.map { $0.path } }

    /// The rotated files that someone has compressed, oldest first. pinfix does not read or delete them.
    package var packed: [String] {
        let all = stamped
        // If the file itself is still there, as after `gzip --keep`, nothing is missing.
        let plainTimes = Set(all.filter { $0.ending.isEmpty }.map { $0.time })
        return all.filter { $0.isPacked && !plainTimes.contains($0.time) }.map { $0.path }
    }

    package var hasOldFiles: Bool { !rotated.isEmpty || !packed.isEmpty }

    /// What each reader must tell the user if there are packed files.
    package var packedWarning: String? {
        let paths = packed
        guard let first = paths.first?.printable else { return nil }
        if paths.count == 1 {
            return "\(first) is packed, so its records and tags were not read. Unpack it to include them."
        }
        let names = paths.dropFirst().map { Files.name(of: $0).printable }.joined(separator: ", ")
        return "These files are packed, so their records and tags were not read: \(first), \(names). "
            + "Unpack them to include those."
    }

    /// The rotated files that are older than `live`, the open live file. It may have been rotated since it was opened.
    package func rotated(before live: Descriptor?) -> [String] {
        guard let opened = try? live?.status() else { return rotated }
        guard opened.kind == .regular else { return [] }
        return Array(rotated.prefix { (try? Files.status($0))?.inode != opened.inode })
    }

    /// The name for a rotation at `time`. It sorts after every older file, even if the clock has gone back.
    func nextRotatedPath(at time: Timestamp) -> String {
        let now = time.unixMilliseconds ?? Clocks.wall.wholeMilliseconds
        let newest = stamped.last { $0.ending.isEmpty || $0.isPacked }?.time.unixMilliseconds ?? 0
        let seconds = max(now / 1000, newest / 1000 + 1)
        let stamp = Timestamp(unixMilliseconds: seconds * 1000).iso8601.filter { $0 != "-" && $0 != ":" }
        return livePath + "." + stamp
    }

    /// A file whose name is that of the live file, a dot, a stamp, and perhaps more.
    private struct Stamped {
        var path: String
        var time: Timestamp
        /// What follows the stamp.
        var ending: String

        var isPacked: Bool { JournalFiles.packedEndings.contains { ending.hasSuffix($0) } }
    }

    /// Oldest first.
    private var stamped: [Stamped] {
        let prefix = Files.name(of: livePath) + "."
        let names = (try? Files.names(in: Files.folder(of: livePath))) ?? []
        return names.compactMap { name in
            guard name.utf8.starts(with: prefix.utf8) else { return nil }
            let rest = Array(name.utf8.dropFirst(prefix.utf8.count))
            guard let time = Self.time(inStamp: rest.prefix(Self.stampLength)) else { return nil }
            return Stamped(
                path: livePath + "." + String(decoding: rest, as: UTF8.self), time: time,
                ending: String(decoding: rest.dropFirst(Self.stampLength), as: UTF8.self))
        }
    }

    private static func time(inStamp stamp: ArraySlice<UInt8>) -> Timestamp? {
        guard stamp.count == stampLength, stamp.last == UInt8(ascii: "Z") else { return nil }
        // Put back the separators of ISO 8601, the last one first: 2026-12-25T08:14:03Z.
        var bytes = Array(stamp)
        for (separator, index) in zip("::--".utf8, [13, 11, 6, 4]) { bytes.insert(separator, at: index) }
        return Timestamp(iso8601: bytes[...])
    }
}
