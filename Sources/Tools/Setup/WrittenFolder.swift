import PinfixJournal
import PinfixLinux
import PinfixText

/// A folder that a setting makes the service write in, and that the packaged unit does not allow.
struct WrittenFolder {
    /// These mount points are treated as plain folders. Opening one whole would show the service too much, and there
    /// is no need to, because they are mounted before any service starts.
    private static let systemMounts: [String] = ["/", "/home", "/root", "/run", "/usr", "/var", "/var/lib", "/var/log"]

    let path: String
    /// The disk that holds the folder, if /etc/fstab or a mount unit names one.
    let mount: Mount?
    private let setting: String
    private let tree: Tree

    /// Returns nil if the packaged unit already lets the service write in the folder of `file`.
    init?(of file: String, setting: String, in tree: Tree) throws(Failure) {
        guard file.hasPrefix("/"), file.printable == file else {
            throw Failure(
                .settings, "\(setting) is \(file.cited).", remedy: "The service needs a plain path that begins with /.")
        }
        let path = Files.folder(of: tree.resolved(file) ?? file)
        let isKernelFolder = ["/dev", "/proc", "/sys"].contains(where: path.isPath) && !path.isPath(within: "/dev/shm")
        guard path != "/", !isKernelFolder else {
            let kind = setting == "output" ? "a journal" : "a file"
            throw Failure(
                .settings, "The service cannot keep \(kind) in \(path).", remedy: "Choose another \(setting).")
        }
        guard !["/var/lib/pinfix", "/run/pinfix"].contains(where: path.isPath) else { return nil }
        self.path = path
        self.setting = setting
        self.tree = tree
        let disks = Mount.named(root: tree.prefix).filter { !Self.systemMounts.contains($0.folder) }
        let disksAbove = disks.filter { path.isPath(within: $0.folder) }
        mount = disksAbove.max { $0.folder.count < $1.folder.count }
    }

    /// The lines that let a unit write in the folder.
    ///
    /// On a disk they open the whole mount point. The disk may be away when the service starts, and systemd skips a
    /// path that does not exist then.
    var unitLines: [String] {
        let folder = mount?.folder ?? path
        // A temporary folder is opened whole, because the service must make its own folder in it after each boot.
        if let temporaryFolder { return [Sandbox.sharedTmpLine, Sandbox.line(allowingWritesIn: temporaryFolder)] }
        if Sandbox.isInHome(folder) { return Sandbox.lines(showingInHome: folder) }
        return [Sandbox.line(allowingWritesIn: folder)]
    }

    /// The folder, or the mount point above it, if a unit's sandbox hides that.
    var hiddenPath: String? {
        let folder = mount?.folder ?? path
        return temporaryFolder != nil || Sandbox.isInHome(folder) ? folder : nil
    }

    /// The mount point of the folder's disk, if that disk is not mounted now.
    ///
    /// Setup must not make the folder then. It would be on the card, and the disk would hide it once mounted.
    var emptyMountPoint: String? {
        guard let mount, temporaryFolder == nil, !mount.isMounted(in: tree) else { return nil }
        return mount.folder
    }

    var needsMaking: Bool { !tree.has(path) && temporaryFolder == nil && emptyMountPoint == nil }

    var notes: [String] {
        if let emptyMountPoint {
            return [
                "Nothing is mounted on \(emptyMountPoint), so \(setting) cannot be written yet. A FAT disk needs the "
                    + "options uid=\(Sandbox.user),gid=\(Sandbox.group),umask=007. For any other disk, run pinfix setup "
                    + "again while it is mounted."
            ]
        }
        var notes: [String] = []
        if setting == "output", temporaryFolder != nil || path.isPath(within: "/run") {
            notes.append("The system clears \(path), and the journal with it. Choose another output to keep fixes.")
        } else if path.isPath(within: "/run") {
            notes.append("\(path) will be gone after a boot. Put \(setting) in /run/pinfix, which the service makes.")
        }
        // An existing folder may be someone's home, so setup does not change its rights.
        let neededRights = Tree.writeRight | Tree.executeRight
        if let status = try? Files.status(tree[path]), !tree.serviceHas(neededRights, to: status) {
            let word = path.shellWord
            notes.append(
                "The service may not write in \(path). Set \(setting) to a file in a new folder and run pinfix setup "
                    + "again, or run: sudo chgrp \(Sandbox.group) \(word) && sudo chmod g+rwx \(word)")
        }
        return notes
    }

    /// The folder above this one that the system empties at each boot or from time to time, if there is one.
    private var temporaryFolder: String? { ["/tmp", "/var/tmp", "/dev/shm"].first(where: path.isPath) }
}
