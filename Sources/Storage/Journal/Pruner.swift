import Geo
import Glibc
import PinfixHistory
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText
import PinfixTextFile

/// Deletes the rotated files that `keep` does not cover, once the tags in them are safe in the live file.
///
/// Finding the tags takes minutes on a memory card, so it is done in slices, between which records are written.
struct Pruner {
    let rotated: [String]
    let expired: [String]
    /// How many bytes of tags it has added to the live file.
    private(set) var carried: Int = 0
    private let files: JournalFiles
    private let time: Timestamp
    private var reader: JournalReader
    private var book: TagScan = TagScan()
    /// The book as the expired files leave it, once those have been read.
    private var atRisk: TagScan?

    init(_ files: JournalFiles, keep: Int, at time: Timestamp) {
        self.files = files
        self.time = time
        rotated = files.rotated
        expired = Array(rotated.dropLast(max(keep, 0)))
        reader = JournalReader(files: expired)
    }

    /// Returns whether it has finished. `held` is the live file, if the caller has its lock.
    mutating func advance(until deadline: Duration?, holding held: LockedJournal?, format: RecordFormat) throws -> Bool
    {
        if atRisk == nil {
            guard try book.read(&reader, until: deadline) else { return false }
            atRisk = book
            reader = JournalReader(files: book.isEmpty ? [] : Array(rotated.dropFirst(expired.count)))
        }
        guard try book.read(&reader, until: deadline) else { return false }
        var shrinkable = expired[...]
        while let atRisk, !atRisk.isEmpty {
            do {
                guard try carry(from: atRisk, holding: held, format: format) else { return true }
                break
            } catch let error as Failure where error.isFull && !shrinkable.isEmpty {
                try Self.shrink(shrinkable.removeFirst())
            }
        }
        // Oldest first, and no further after a failure: a tag must not outlive the record of its removal.
        for path in expired { try Files.remove(path) }
        return true
    }

    /// Repeats the tags that only the expired files state. Returns false if the files are no longer those that were read.
    private mutating func carry(from atRisk: TagScan, holding held: LockedJournal?, format: RecordFormat) throws -> Bool
    {
        let journal = try held ?? LockedJournal(files.livePath)
        // While the files were read, another program may have rotated the journal or changed a tag.
        guard files.rotated == rotated else { return false }
        var latest = book
        var live = JournalReader(files: [files.livePath])
        try latest.read(&live)
        var buffer = TextBuffer()
        for tag in latest.book.tags(unchangedSince: atRisk.book) {
            tag.record(.keep, at: time).append(to: &buffer, format: format)
        }
        for line in latest.damagedLines(onlyIn: atRisk) { buffer.append(bytes: line[...] + [0x0A]) }
        if !buffer.bytes.isEmpty { try journal.append(buffer.bytes) }
        carried = buffer.bytes.count
        return true
    }

    /// Makes room on a full disk by cutting a file down to its lines about tags. In place, that needs no free block.
    private static func shrink(_ path: String) throws {
        var reader = JournalReader(files: [path])
        var kept: [UInt8] = []
        while let line = try reader.nextLine() {
            if TagScan.isAboutTag(line.bytes) { kept += line.bytes + [0x0A] }
        }
        let file = try File(writing: path)
        try file.write(kept[...])
        try file.sync()
        try file.truncate(to: kept.count)
        try file.sync()
    }
}
