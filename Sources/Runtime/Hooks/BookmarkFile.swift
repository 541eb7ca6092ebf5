import PinfixJournal
import PinfixLinux
import PinfixText

/// A hidden file beside the journal, which says how far one hook has come in it.
///
/// It has a line for each lane: `before` or `after`, the four numbers of a `LineMark`, and `all` or `newest`.
struct BookmarkFile: Sendable {
    struct Content: Equatable, Sendable {
        var alarms: Backlog.Bookmark
        var records: Backlog.Bookmark
    }

    /// The file always has this size, and fits into one sector. Overwriting it therefore needs no free space, and a
    /// power cut leaves either the old content or the new.
    private static let size: Int = 256

    private let journal: String
    private let command: [String]

    init(for command: [String], beside journal: String) {
        self.command = command
        self.journal = journal
    }

    /// Removes the files of all hooks but these, so that a hook which is named again later gets no old records.
    static func removeAll(beside journal: String, except commands: [[String]]) {
        let prefix = pathPrefix(beside: journal)
        let folder = Files.folder(of: prefix)
        let kept = commands.map { Files.name(of: BookmarkFile(for: $0, beside: journal).path) }
        for name in (try? Files.names(in: folder)) ?? [] {
            if name.hasPrefix(Files.name(of: prefix)), !kept.contains(name) { try? Files.remove(folder + "/" + name) }
        }
    }

    /// Returns nil for a hook that has no file yet.
    func read() throws(Failure) -> Content? {
        let path = path
        guard !Files.isMissing(path) else { return nil }
        let text = String(decoding: try Files.read(path, limit: Self.size), as: UTF8.self)
        let bookmarks = text.split(separator: "\n").compactMap(Backlog.Bookmark.init)
        guard bookmarks.count == 2 else { throw Failure(.badData, "\(path.printable) is damaged.") }
        return Content(alarms: bookmarks[0], records: bookmarks[1])
    }

    /// A new file is always synced.
    func write(_ content: Content, syncs: Bool) throws(Failure) {
        let path = path
        var bytes = Array("\(content.alarms.line)\n\(content.records.line)\n".utf8)
        bytes += repeatElement(UInt8(ascii: "\n"), count: Self.size - bytes.count)
        guard let file = try? File(writing: path) else { return try Files.replace(path, with: bytes, mode: 0o660) }
        try file.write(bytes[...])
        if syncs { try file.syncData() }
    }

    /// Finding it reads the disk, since the journal's path may be a link.
    private var path: String {
        Self.pathPrefix(beside: journal) + String(command.joined(separator: "\0").utf8.fingerprint, radix: 16)
    }

    private static func pathPrefix(beside journal: String) -> String {
        let livePath = JournalFiles(journal).livePath
        return "\(Files.folder(of: livePath))/.\(Files.name(of: livePath)).hook-"
    }
}

extension Backlog.Bookmark {
    fileprivate var line: String {
        let mark = place.line
        let numbers = [String(mark.inode), String(mark.offset), String(mark.hash), String(mark.milliseconds)]
        let words = [place == .before(mark) ? "before" : "after"] + numbers + [losesNothing ? "all" : "newest"]
        return words.joined(separator: " ")
    }

    fileprivate init?(line: Substring) {
        let words = line.split(separator: " ")
        // The offset is bounded so that adding to it cannot overflow.
        guard words.count == 6, let inode = UInt(words[1]), let offset = Int(words[2]), (0..<1 << 60).contains(offset),
            let hash = UInt64(words[3]), let milliseconds = Int64(words[4])
        else { return nil }
        let mark = LineMark(inode: inode, offset: offset, hash: hash, milliseconds: milliseconds)
        self.init(place: words[0] == "before" ? .before(mark) : .after(mark), losesNothing: words[5] == "all")
    }
}
