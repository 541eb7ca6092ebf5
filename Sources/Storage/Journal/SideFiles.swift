import Glibc
import PinfixLinux
import PinfixRecords

/// `where.txt`: the journal's outcomes, for people. It is derived, so it is never synced, and never fails a write.
struct ReadableFile {
    private let path: String

    init(_ path: String) { self.path = JournalFiles(path).livePath }

    /// `mounted` is a device that is known to be the right one.
    func append(_ entries: [PendingLines.Entry], mounted: UInt?) throws(Failure) {
        let lines = entries.compactMap { entry in entry.summary.map { Record.readableLine($0, at: entry.time) + "\n" } }
        let location = FileLocation(path)
        guard location.device == mounted || location.missingMount == nil else { throw Errno(ENOMEDIUM).writing(path) }
        let file = try LockedJournal.open(path, syncs: false)
        let size = try file.status().size
        // A power cut may have left half a line.
        let isTorn = try file.bytes(in: max(size - 1, 0)..<size).contains { $0 != 0x0A }
        try file.write(ArraySlice(((isTorn ? "\n" : "") + lines.joined()).utf8))
    }

    /// Takes the same dated name as the journal's `rotated` file.
    func rotate(like rotated: String) {
        let target = companion(of: rotated)
        if (try? Files.status(path))?.kind == .regular, !Files.exists(target) { try? Files.rename(path, to: target) }
    }

    func remove(like rotated: String) { try? Files.remove(companion(of: rotated)) }

    private func companion(of rotated: String) -> String { path + "." + rotated.suffix(JournalFiles.stampLength) }
}

/// `latest.json`. A reader sees the old record or the new one. It is not synced, as it belongs in memory.
func replaceLatest(_ path: String, with bytes: [UInt8]) throws(Failure) {
    let target = JournalFiles(path).livePath
    let old = try? Files.status(target)
    // Renaming over a device such as /dev/null would destroy it.
    guard old?.kind ?? .regular == .regular else { throw Errno(EINVAL).writing(path) }
    let draft = "\(Files.folder(of: target))/.\(Files.name(of: target)).part"
    unlink(draft)
    defer { unlink(draft) }
    let file = try LockedJournal.open(draft, syncs: false)
    // Its owner may have opened it to a web server.
    if let old {
        _ = fchown(file.descriptor.number, uid_t.max, old.group)
        _ = fchmod(file.descriptor.number, old.permissions)
    }
    try file.write(bytes[...])
    try Files.rename(draft, to: target)
}
