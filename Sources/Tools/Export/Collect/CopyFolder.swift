import Geo
import Glibc
import PinfixJournal
import PinfixLinux
import PinfixRecords
import PinfixText

/// The new folder of one copy. Its name is like `copy-0003.part` until `commit`. If it is released before that, it is
/// removed again.
///
/// A copy never writes to the folders of earlier copies, so it cannot harm them or what a user has added to them.
final class CopyFolder {
    /// The folder that the user named, which is usually a stick's mount point.
    private let target: String
    /// The folder in `target` that holds all the copies from this box.
    private let box: String
    private let isBoxNew: Bool
    /// The path of the copy, without `.part` or the date.
    private let stem: String
    private var files: [String] = []

    private static let prefix: String = "copy-"
    /// A folder with this number or a higher one was renamed by hand, and counting does not go on from it.
    private static let implausibleNumber: Int = 1_000_000

    var path: String { stem + ".part" }

    init(in target: String, box name: String) throws(Failure) {
        // Do not create a missing folder. It usually means that the stick is not mounted, and the copy would fill the
        // card.
        guard (try? Files.status(target))?.kind == .directory else {
            throw Failure(
                .missingInput, "There is no folder \(target.printable).",
                remedy: "Mount the stick, or create the folder first.")
        }
        if let failure = FileLocation(target).mountFailure { throw failure }
        let box = (target.utf8.last == UInt8(ascii: "/") ? target : target + "/") + name
        let isLink = Files.target(ofLink: box) != nil
        let kind = try? Files.status(box).kind
        let isBoxNew = kind == nil
        guard !isLink, isBoxNew || kind == .directory else {
            let cause = "The copy needs the folder \(box.printable), but a link or a file has that name."
            throw Failure(.inputOutput, cause, remedy: "Rename it.")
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

    /// Begins a file of the copy. It appears under `name` only once it is complete and synced.
    func output(_ name: String) throws(Failure) -> Output {
        let file = "\(path)/\(name)"
        files.append(file)
        Drafts.note(file: file)
        return try Output(path: file, sparing: [])
    }

    /// Gives the folder its final name, which ends with `day` if that is known. Returns its path once that is synced.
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

    /// Copies are numbered, and not named by the time, because the board's clock may be wrong.
    private static func nextName(after names: [String]) -> String {
        // FAT ignores the case of a name.
        let copies = names.map { $0.asciiLowercased }.filter { $0.hasPrefix(prefix) }
        let taken = Set(copies.compactMap { Int($0.dropFirst(prefix.count).prefix { ("0"..."9").contains($0) }) })
        var number = (taken.filter { $0 < implausibleNumber }.max() ?? 0) + 1
        while taken.contains(number) { number += 1 }
        var name = TextBuffer()
        name.append(prefix)
        name.append(number, width: 4)
        return name.string
    }
}
