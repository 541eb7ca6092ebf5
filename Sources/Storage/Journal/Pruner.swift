import PinfixHistory
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText
import PinfixTextFile

/// Deletes the rotated files that `keep` does not cover, after repeating their tags in the live file.
///
/// Finding the tags can take minutes on a memory card. So the work is done in slices, and records are written between
/// them.
struct Pruner {
    /// All the rotated files when pruning began, oldest first.
    let rotated: [String]
    /// Those that are to be deleted.
    let expired: [String]
    /// How many bytes of tags it has added to the live file.
    private(set) var carriedBytes: Int = 0
    private let files: JournalFiles
    private let format: RecordFormat
    /// The repeated tags get the time of this entry.
    private let trigger: PendingLines.Entry
    private var reader: JournalReader
    private var scan: TagScan = TagScan()
    /// The scan as it stood at the end of the expired files. It is nil until they have been read.
    private var atRisk: TagScan?

    init(_ files: JournalFiles, keep: Int, format: RecordFormat, datedLike trigger: PendingLines.Entry) {
        self.files = files
        self.format = format
        self.trigger = trigger
        rotated = files.rotated
        expired = Array(rotated.dropLast(max(keep, 0)))
        reader = JournalReader(files: expired)
    }

    /// Returns whether it has finished. `journal` is the live file, if the caller has locked it already.
    mutating func advance(until deadline: Duration?, holding journal: LockedJournal?) throws(Failure) -> Bool {
        if atRisk == nil {
            guard try scan.read(&reader, until: deadline) else { return false }
            atRisk = scan
            // The later files matter only if they may change or remove a tag from the expired ones.
            reader = JournalReader(files: scan.isEmpty ? [] : Array(rotated.dropFirst(expired.count)))
        }
        guard try scan.read(&reader, until: deadline) else { return false }
        if let atRisk, !atRisk.isEmpty {
            guard try carryMakingRoom(atRisk, holding: journal) else { return true }
        }
        // Delete the oldest first, and stop at a failure. A tag would come back if the file that removes it went first.
        for path in expired { try Files.remove(path) }
        return true
    }

    /// Calls `carry`. As long as the disk is too full for that, it shrinks one more of the expired files.
    private mutating func carryMakingRoom(_ atRisk: TagScan, holding journal: LockedJournal?) throws(Failure) -> Bool {
        var shrinkable = expired[...]
        while true {
            do throws(Failure) {
                return try carry(atRisk, holding: journal)
            } catch {
                guard error.isFull, let path = shrinkable.popFirst() else { throw error }
                try Self.shrink(path)
            }
        }
    }

    /// Appends the tags that only the expired files state to the live file. Returns false, and appends nothing, if
    /// another program has rotated the journal since pruning began.
    private mutating func carry(_ atRisk: TagScan, holding held: LockedJournal?) throws(Failure) -> Bool {
        let journal: LockedJournal
        if let held { journal = held } else { journal = try LockedJournal(files.livePath) }
        guard files.rotated == rotated else { return false }
        // The live file is read under its lock, so that no tag can change between the reading and the appending.
        var latest = scan
        var live = JournalReader(files: [files.livePath])
        try latest.read(&live)
        var buffer = TextBuffer()
        for tag in latest.book.tags(unchangedSince: atRisk.book) {
            Record(trigger.simultaneousEvent(.tag(tag, .keep))).append(to: &buffer, format: format)
        }
        for line in latest.damagedLines(onlyIn: atRisk) { buffer.append(bytes: line[...] + [.lineFeed]) }
        if !buffer.bytes.isEmpty { try journal.append(buffer.bytes) }
        carriedBytes = buffer.bytes.count
        return true
    }

    /// Cuts a file down to its lines about tags. It overwrites the file in place, which needs no free space.
    private static func shrink(_ path: String) throws(Failure) {
        var reader = JournalReader(files: [path])
        var kept: [UInt8] = []
        while let line = try reader.nextLine() {
            if TagScan.isAboutTag(line.bytes) { kept += line.bytes + [.lineFeed] }
        }
        let file = try File(writing: path)
        try file.write(kept[...])
        try file.sync()
        try file.truncate(to: kept.count)
        try file.sync()
    }
}
