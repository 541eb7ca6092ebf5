import Geo
import Glibc
import PinfixJournal
import PinfixLinux
import PinfixRecords
import PinfixText

/// The new folder of one copy. It is `copy-0003.part` until `commit`, and is removed if dropped before that.
///
/// Nothing is written in any older folder, so nothing there can come to harm, whoever has edited it.
final class CopyFolder {
    private let target: String
    private let box: String
    private let isBoxNew: Bool
    private let stem: String
    private var files: [String] = []

    private static let prefix: String = "copy-"

    var path: String { stem + ".part" }

    init(in target: String, box name: String) throws(Failure) {
        // A missing folder is most often a stick that is not mounted, and making it would fill the card.
        guard (try? Files.status(target))?.kind == .directory else {
            throw Failure(
                .missingInput, "There is no folder \(target.printable).",
                remedy: "Mount the stick, or create the folder first.")
        }
        if let failure = FileLocation(target).mountFailure { throw failure }
        let box = (target.utf8.last == UInt8(ascii: "/") ? target : target + "/") + name
        var raw = stat()
        let isBoxNew = lstat(box, &raw) != 0
        guard isBoxNew || raw.st_mode & S_IFMT == S_IFDIR else {
            throw Failure(
                .inputOutput, "\(box.printable) is a link or a file, where a folder belongs.", remedy: "Rename it.")
        }
        do throws(Failure) {
            if isBoxNew { try Self.make(box) }
            stem = "\(box)/\(Self.nextName(after: try Files.names(in: box)))"
            try Self.make(stem + ".part")
        } catch {
            if isBoxNew { rmdir(box) }
            throw error
        }
        self.target = target
        self.box = box
        self.isBoxNew = isBoxNew
    }

    deinit {
        for file in files { unlink(file) }
        rmdir(path)
        if isBoxNew { rmdir(box) }
    }

    /// A file of the copy, which takes `name` once it is whole and synced.
    func output(_ name: String) throws(Failure) -> Output {
        let file = "\(path)/\(name)"
        files.append(file)
        Drafts.note(file: file)
        return try Output(path: file, sparing: [])
    }

    /// Gives the folder its final name, which it returns once that is on the disk.
    func commit(day: CalendarDate?) throws(Failure) -> String {
        let final = stem + (day.map { "-" + $0.iso8601 } ?? "")
        try Files.rename(path, to: final)
        for folder in [final, box, target] { try Files.syncFolder(folder) }
        return final
    }

    private static func make(_ folder: String) throws(Failure) {
        Drafts.note(folder: folder)
        try systemCall(writing: folder) { mkdir(folder, 0o777) }
    }

    /// Copies are counted, because the board's clock may be wrong. FAT does not tell capitals from small letters.
    private static func nextName(after names: [String]) -> String {
        let taken = Set(
            names.map { $0.asciiLowercased }.filter { $0.hasPrefix(prefix) }.compactMap {
                Int($0.dropFirst(prefix.count).prefix { ("0"..."9").contains($0) })
            })
        var number = (taken.filter { $0 < 1_000_000 }.max() ?? 0) + 1
        while taken.contains(number) { number += 1 }
        var name = TextBuffer()
        name.append(prefix)
        name.append(number, width: 4)
        return name.string
    }
}
