import Glibc
import PinfixLinux
import PinfixRecords

/// `latest.json`, which holds the newest record with a position.
enum LatestFile {
    /// A reader sees either the old record or the new one. Nothing is synced, because the file is normally in RAM.
    static func replace(_ path: String, with record: Record) throws(Failure) {
        let target = JournalFiles(path).livePath
        let old = try? Files.status(target)
        // Renaming over a device such as /dev/null would destroy it.
        if let old, old.kind != .regular { throw Errno(EINVAL).writing(path) }
        let draft = "\(Files.folder(of: target))/.\(Files.name(of: target)).part"
        unlink(draft)
        defer { unlink(draft) }
        let file = try File.appending(to: draft)
        // Keep the old file's group and mode. The user may have changed them so that a web server can read it.
        if let old {
            file.setGroup(old.group)
            _ = fchmod(file.descriptor.number, old.permissions)
        }
        try file.write(ArraySlice((record.line(.json) + "\n").utf8))
        try Files.rename(draft, to: target, syncs: false)
    }
}
