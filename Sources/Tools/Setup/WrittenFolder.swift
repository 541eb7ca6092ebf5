import PinfixJournal
import PinfixLinux
import PinfixText

/// A folder that a setting makes the service write in, and that its unit does not allow already.
struct WrittenFolder {
    /// Too much to open for one folder's sake, and there before any service starts.
    private static let systemMounts: [String] = ["/", "/home", "/root", "/run", "/usr", "/var", "/var/lib", "/var/log"]

    let path: String
    /// The innermost disk above it that the system mounts.
    let mount: Mount?
    private let setting: String
    private let tree: Tree

    /// Nil if the unit allows the folder of `file`.
    init?(of file: String, setting: String, in tree: Tree) throws(Failure) {
        guard file.hasPrefix("/"), file.printable == file else {
            throw Failure(
                .settings, "\(setting) is \(file.cited).", remedy: "The service needs a plain path that begins with /.")
        }
        let path = Files.folder(of: tree.resolved(file) ?? file)
        guard path != "/", !["/dev", "/proc", "/sys"].contains(where: path.isPath) || path.isPath(within: "/dev/shm")
        else {
            let kept = setting == "output" ? "a journal" : "a file"
            throw Failure(
                .settings, "The service cannot keep \(kept) in \(path).", remedy: "Choose another \(setting).")
        }
        guard !["/var/lib/pinfix", "/run/pinfix"].contains(where: path.isPath) else { return nil }
        self.path = path
        self.setting = setting
        self.tree = tree
        mount = Mount.named(root: tree.prefix)
            .filter { !Self.systemMounts.contains($0.folder) }
            .filter { path.isPath(within: $0.folder) }.max { $0.folder.count < $1.folder.count }
    }

    /// A stick is opened at its mount point: systemd skips a folder that is not there when the service starts.
    var unitLines: [String] { unitLines(opening: mount?.folder ?? path) }

    func unitLines(opening folder: String) -> [String] {
        // The whole of it, because the service must make its folder again after each boot.
        if let temporaryFolder { return ["PrivateTmp=no", "ReadWritePaths=" + Sandbox.optional(temporaryFolder)] }
        guard Sandbox.isInHome(folder) else { return ["ReadWritePaths=" + Sandbox.optional(folder)] }
        // Nothing can be opened up below ProtectHome=yes. This hides the rest just as well.
        return ["ProtectHome=tmpfs", "BindPaths=" + Sandbox.optional(folder)]
    }

    /// The place of its disk, while that is away. A folder made there now would be the card's, and hidden later.
    var emptyMountPoint: String? {
        mount.flatMap { temporaryFolder != nil || $0.isMounted(in: tree) ? nil : $0.folder }
    }

    var needsMaking: Bool { !tree.has(path) && temporaryFolder == nil && emptyMountPoint == nil }

    var notes: [String] {
        if let emptyMountPoint {
            return [
                "Nothing is mounted on \(emptyMountPoint), so \(setting) cannot be written yet. A FAT disk needs the "
                    + "options uid=\(Sandbox.user),gid=\(Sandbox.group),umask=007. For any other, run pinfix setup "
                    + "again while it is mounted."
            ]
        }
        var notes: [String] = []
        if setting == "output", temporaryFolder != nil || path.isPath(within: "/run") {
            notes.append("The system clears \(path), and the journal with it. Choose another output to keep fixes.")
        } else if path.isPath(within: "/run") {
            notes.append("\(path) will be gone after a boot. Put \(setting) in /run/pinfix, which the service makes.")
        }
        // An existing folder may be someone's home, so its rights are not setup's to change.
        if let status = try? Files.status(tree[path]), !tree.serviceHas(0o3, to: status) {
            let word = path.shellWord
            notes.append(
                "The service may not write in \(path). Set \(setting) to a file in a new folder and run pinfix setup "
                    + "again, or run: sudo chgrp \(Sandbox.group) \(word) && sudo chmod g+rwx \(word)")
        }
        return notes
    }

    private var temporaryFolder: String? { ["/tmp", "/var/tmp", "/dev/shm"].first(where: path.isPath) }
}
