import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText

/// A hidden file beside the journal, which says how far one hook has come in it.
///
/// It has a line for each lane: `before` or `after`, the four numbers of a `LineMark`, and `all` or `newest`.
/// While the hook's siren may be on, a third line has the record of `HookSchedule.siren`.
struct BookmarkFile: Sendable {
    struct Content: Equatable, Sendable {
        var alarms: Backlog.Bookmark
        var records: Backlog.Bookmark
        var siren: Event?
    }

    /// The file is padded to one sector. Overwriting it therefore needs no free space, and a power cut leaves either
    /// the old content or the new. Only a region with a very long name can make it longer.
    private static let size: Int = 512
    private static let longest: Int = 4096

    private let journal: String
    private let command: [String]

    init(for command: [String], beside journal: String) {
        self.command = command
        self.journal = journal
    }

    /// Leaves only the files of these hooks, so that a hook which is named again later gets no old records. With
    /// `passesOn`, a file goes to its hook's `heir`, if there is one. Returns the contents that are lost.
    @discardableResult static func tidy(beside journal: String, for commands: [[String]], passesOn: Bool) -> [Content] {
        let prefix = pathPrefix(beside: journal)
        let folder = Files.folder(of: prefix)
        let names = ((try? Files.names(in: folder)) ?? []).filter { $0.hasPrefix(Files.name(of: prefix)) }
        let files = commands.map { BookmarkFile(for: $0, beside: journal) }
        let kept = files.map { Files.name(of: $0.path) }
        let oldNames = names.filter { !kept.contains($0) }
        let newFiles = files.filter { passesOn && Files.isMissing($0.path) }
        var removed: [Content] = []
        for name in oldNames {
            let path = folder + "/" + name
            let content = try? read(path)
            let heir = newFiles.heir(of: name, among: oldNames) { $0.hasPrefix(Files.name(of: $1.programPrefix)) }
            if let content, (try? heir?.write(content, syncs: true)) == nil { removed.append(content) }
            try? Files.remove(path)
        }
        return removed
    }

    /// Returns nil for a hook that has no file yet.
    func read() throws(Failure) -> Content? { try Self.read(path) }

    private static func read(_ path: String) throws(Failure) -> Content? {
        guard !Files.isMissing(path) else { return nil }
        let lines = try Files.read(path, limit: longest).split(separator: UInt8(ascii: "\n"))
        let bookmarks = lines.prefix(2).compactMap { Backlog.Bookmark(line: String(decoding: $0, as: UTF8.self)) }
        guard bookmarks.count == 2 else { throw Failure(.badData, "\(path.printable) is damaged.") }
        let siren = lines.dropFirst(2).first.flatMap { try? Record(parsing: $0) }.flatMap { Event($0) }
        return Content(alarms: bookmarks[0], records: bookmarks[1], siren: siren?.name.isUrgent == true ? siren : nil)
    }

    /// A new file is always synced.
    func write(_ content: Content, syncs: Bool) throws(Failure) {
        let path = path
        let siren = content.siren.map { Record($0).line(.text) } ?? ""
        var bytes = Array("\(content.alarms.line)\n\(content.records.line)\n\(siren)\n".utf8)
        bytes += repeatElement(UInt8(ascii: "\n"), count: max(Self.size - bytes.count, 0))
        guard let file = try? File(writing: path) else { return try Files.replace(path, with: bytes, mode: 0o660) }
        try file.write(bytes[...])
        if syncs { try file.syncData() }
    }

    /// Finding it reads the disk, since the journal's path may be a link.
    private var path: String { programPrefix + String(command.joined(separator: "\0").utf8.fingerprint, radix: 16) }

    /// How the paths of all hooks with this program begin.
    private var programPrefix: String {
        Self.pathPrefix(beside: journal) + String((command.first ?? "").utf8.fingerprint, radix: 16) + "-"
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

    fileprivate init?(line: String) {
        let words = line.split(separator: " ")
        // The offset is bounded so that adding to it cannot overflow.
        guard words.count == 6, let inode = UInt(words[1]), let offset = Int(words[2]), (0..<1 << 60).contains(offset),
            let hash = UInt64(words[3]), let milliseconds = Int64(words[4])
        else { return nil }
        let mark = LineMark(inode: inode, offset: offset, hash: hash, milliseconds: milliseconds)
        self.init(place: words[0] == "before" ? .before(mark) : .after(mark), losesNothing: words[5] == "all")
    }
}
