import Geo
import Glibc
import PinfixLinux
import PinfixRecords
import PinfixText

/// The names of a journal's files: `fixes.log`, and before it `fixes.log.20261225T081403Z` and so on.
package struct JournalFiles {
    /// Where the live file is or will be, with symbolic links followed.
    package let livePath: String

    package init(_ path: String) {
        var target = path
        // realpath fails once the file that a link names has been rotated away.
        for _ in 0..<16 {
            guard let next = Files.target(ofLink: target) else { break }
            target = next.utf8.first == UInt8(ascii: "/") ? next : Files.folder(of: target) + "/" + next
        }
        livePath = target
    }

    /// Most commands take `--output` for the journal, so it is an easy slip to give it to one that writes a file there.
    package static func refuseToReplace(_ path: String) throws(Failure) {
        guard isJournal(path) else { return }
        let problem = "\(path.printable) is a journal, and would be replaced."
        throw Failure(.usage, problem, remedy: "Here -o and --output name the file to write: give it another name.")
    }

    package static func isJournal(_ path: String) -> Bool {
        guard (try? Files.status(path))?.kind == .regular else { return false }
        var reader = JournalReader(files: [path])
        // A journal's first lines may be damaged.
        for _ in 0..<8 {
            if case .record? = try? reader.next() { return true }
        }
        return false
    }

    /// The rotated files, oldest first.
    package var rotated: [String] {
        let prefix = Files.name(of: livePath) + "."
        return ((try? Files.names(in: Files.folder(of: livePath))) ?? []).compactMap { name in
            guard name.utf8.starts(with: prefix.utf8) else { return nil }
            let stamp = String(decoding: name.utf8.dropFirst(prefix.utf8.count), as: UTF8.self)
            return Self.seconds(inStamp: stamp[...].utf8) == nil ? nil : livePath + "." + stamp
        }
    }

    /// The rotated files older than the open live file, which may itself have been rotated since it was opened.
    func rotated(before live: Descriptor?) -> [String] {
        guard let opened = try? live?.status() else { return rotated }
        return opened.kind == .regular ? Array(rotated.prefix { (try? Files.status($0))?.inode != opened.inode }) : []
    }

    /// A name that sorts after every rotated file, even when the clock has gone back.
    func nextRotatedPath(at time: Timestamp) -> String {
        let newest = rotated.last.flatMap { Self.seconds(inStamp: $0[...].utf8.suffix(Self.stampLength)) }
        let now = (time.unixMilliseconds ?? Clocks.wall.wholeMilliseconds) / 1000
        let stamp = Timestamp(unixMilliseconds: max(now, (newest ?? 0) + 1) * 1000).iso8601
        // FAT allows no colon in a name.
        return livePath + "." + String(decoding: stamp.utf8.filter { $0 != 0x2D && $0 != 0x3A }, as: UTF8.self)
    }

    static let stampLength: Int = 16

    private static func seconds(inStamp stamp: Substring.UTF8View) -> Int64? {
        guard stamp.count == stampLength, stamp.last == UInt8(ascii: "Z") else { return nil }
        var bytes = Array(stamp)
        for (mark, index) in zip("::--".utf8, [13, 11, 6, 4]) { bytes.insert(mark, at: index) }
        return Timestamp(iso8601: bytes[...])?.unixMilliseconds.map { $0 / 1000 }
    }
}
