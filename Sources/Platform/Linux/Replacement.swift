import Glibc

/// A draft that is written beside `path`, and takes its place only on `commit`. Without a commit, the draft is removed.
package final class Replacement {
    package let file: File
    private let path: String
    private let draftPath: String

    /// The draft gets the owner and permissions of the file that it replaces. If there is none, it gets `mode` less the
    /// umask.
    package init(of path: String, mode: mode_t = 0o666) throws(Failure) {
        let target = Files.resolved(path) ?? path
        let old = try? Files.status(target)
        // Renaming over a folder would fail only after all the work. Renaming over a device such as /dev/null would
        // destroy it.
        if let old, old.kind != .regular { throw Errno(old.kind == .directory ? EISDIR : EINVAL).writing(path) }
        self.path = target
        draftPath = Drafts.path(for: target)
        Drafts.removeAbandoned(beside: target)
        unlink(draftPath)
        Drafts.note(file: draftPath)
        file = try File(writing: draftPath, flags: O_RDWR | O_CREAT | O_EXCL, mode: mode, name: path)
        file.descriptor.claim()
        guard let old else { return }
        // Both fail on FAT, which has neither owners nor permissions.
        _ = fchown(file.descriptor.number, old.owner, old.group)
        _ = fchmod(file.descriptor.number, old.permissions)
    }

    deinit { unlink(draftPath) }

    package func commit() throws(Failure) {
        try file.sync()
        try Files.rename(draftPath, to: path)
        try Files.syncFolder(Files.folder(of: path))
    }
}
