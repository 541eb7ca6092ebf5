import Geo
import PinfixLinux
import PinfixRecords
import PinfixText

/// Deletes the rotated files that `keep` does not cover, once the tags in them are safe in the live file.
struct Retention {
    let files: JournalFiles
    let keep: Int

    /// A file that cannot be dealt with now stays until the next rotation.
    func apply(to journal: LockedJournal, format: RecordFormat, at time: Timestamp) {
        let rotated = files.rotated
        let expired = Array(rotated.dropLast(max(keep, 0)))
        var book = TagBook()
        guard !expired.isEmpty, (try? book.read(JournalReader(files: expired))) != nil else { return }
        let atRisk = book.tags
        if !atRisk.isEmpty {
            guard (try? book.read(JournalReader(files: Array(rotated.dropFirst(expired.count))))) != nil else { return }
            var buffer = TextBuffer()
            for tag in atRisk where book[tag.name] == tag {
                tag.record(.keep, at: time).append(to: &buffer, format: format)
            }
            guard buffer.bytes.isEmpty || (try? journal.append(buffer.bytes)) != nil else { return }
        }
        // Oldest first, and no further after a failure: a tag must not outlive the record of its removal.
        for path in expired {
            guard (try? Files.remove(path)) != nil else { return }
        }
    }
}
