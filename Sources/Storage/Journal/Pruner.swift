import Geo
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText

/// Deletes the rotated files that `keep` does not cover, once the tags in them are safe in the live file.
///
/// Finding the tags takes minutes on a memory card, so it is done in slices, between which records are written.
struct Pruner {
    let rotated: [String]
    private let files: JournalFiles
    private let expired: [String]
    private let time: Timestamp
    private var reader: JournalReader
    private var book: TagBook = TagBook()
    /// The tags of the expired files, once those have been read.
    private var atRisk: [Tag]?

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
            atRisk = book.tags
            reader = JournalReader(files: book.tags.isEmpty ? [] : Array(rotated.dropFirst(expired.count)))
        }
        guard try book.read(&reader, until: deadline) else { return false }
        if let atRisk, !atRisk.isEmpty {
            let journal = try held ?? LockedJournal(files.livePath)
            // While the files were read, another program may have rotated the journal or changed a tag.
            guard files.rotated == rotated else { return true }
            reader = JournalReader(files: [files.livePath])
            _ = try book.read(&reader, until: nil)
            var buffer = TextBuffer()
            for tag in atRisk where book[tag.name] == tag {
                tag.record(.keep, at: time).append(to: &buffer, format: format)
            }
            if !buffer.bytes.isEmpty { try journal.append(buffer.bytes) }
        }
        // Oldest first, and no further after a failure: a tag must not outlive the record of its removal.
        for path in expired { try Files.remove(path) }
        return true
    }
}
