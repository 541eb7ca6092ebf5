import Geo
import Glibc
import PinfixJournal
import PinfixLinux
import PinfixRecords
import PinfixText

/// The files of a copy. Their names are fixed, because the journal's own name may be one that FAT does not allow.
/// The name of a rotated file begins with one of these.
enum CopyFile: String, CaseIterable {
    case journal = "fixes.log"
    case readable = "where.txt"
    case csv = "fixes.csv"
    case gpx = "fixes.gpx"
    case trips = "trips.csv"
    case map = "map.html"
    case notes = "notes.txt"
}

/// The new folder of one copy. Its name is like `copy-0003.part` until `commit`. If it is released before that, it is
/// removed again.
///
/// A copy never writes to the folders of finished copies, so it cannot harm them or what a user has added to them.
final class CopyFolder {
    /// The folder that the user named, which is usually a stick's mount point.
    private let target: String
    /// The folder in `target` that holds all the copies from this box.
    private let box: String
    private let isBoxNew: Bool
    /// The path of the copy, without `.part` or the date.
    private let stem: String
    private var files: [String] = []
    /// `box`, which is claimed for as long as this copy is being made.
    private let claim: Descriptor

    private static let prefix: String = "copy-"
    /// A folder with this number or a higher one was renamed by hand, and counting does not go on from it.
    private static let implausibleNumber: Int = 1_000_000

    var path: String { stem + ".part" }

    var journalPath: String { "\(path)/\(CopyFile.journal.rawValue)" }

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
            claim = try File(reading: box, flags: O_DIRECTORY).descriptor
            claim.claim()
            try Self.removeAbandonedCopies(in: box, claim: claim)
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
        try Files.rename(path, to: final, syncs: false)
        for folder in [final, box, target] { try Files.syncFolder(folder) }
        return final
    }

    private static func make(_ folder: String) throws(Failure) {
        Drafts.note(folder: folder)
        try systemCall(writing: folder) { mkdir(folder, 0o777) }
    }

    /// Removes the copies that a kill, a power cut or a pulled stick has left unfinished, unless another is being made.
    private static func removeAbandonedCopies(in box: String, claim: Descriptor) throws(Failure) {
        // The names are read first. A copy claims `box` before it makes its folder, so none is listed without a claim.
        let names = try Files.names(in: box)
        guard !claim.isClaimedByAnother else { return }
        for name in names where name.hasPrefix(prefix) && name.hasSuffix(".part") {
            let folder = "\(box)/\(name)"
            let number = name.dropFirst(prefix.count).dropLast(".part".count)
            guard UInt(number) != nil, Files.target(ofLink: folder) == nil else { continue }
            for file in (try? Files.names(in: folder)) ?? [] {
                let finalName = Drafts.origin(ofName: file)?.name ?? file
                if CopyFile.allCases.contains(where: { finalName.hasPrefix($0.rawValue) }) {
                    unlink("\(folder)/\(file)")
                }
            }
            rmdir(folder)
        }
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
