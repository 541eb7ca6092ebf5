import PinfixLinux
import PinfixText
import PinfixTextFile

/// One file on the boot partition, with the backup that setup keeps beside it.
struct BootFile {
    static let backupSuffix: String = ".pinfix-backup"
    /// Earlier releases kept a second copy under this name. Undo removes it.
    private static let earlierCopySuffix: String = ".pinfix-written"

    let path: String
    let current: [UInt8]
    /// The file without setup's changes, as of the last time that setup changed it. It only tells undo what to put
    /// back. The board may no longer boot from it: a card gets a new `root=` at its first boot, and a kernel update on
    /// Debian deletes the kernel that config.txt named.
    let backup: [UInt8]?
    private let tree: Tree

    init(_ path: String, in tree: Tree) throws(Failure) {
        self.path = path
        self.tree = tree
        backup = try tree.read(path + Self.backupSuffix)
        guard let current = try tree.read(path) else {
            throw Failure(.missingInput, "\(tree[path].printable) is missing.", remedy: Self.remedyForLoss(in: tree))
        }
        self.current = current
    }

    /// Only the command line can be missing, since the boot partition is found by its config.txt. The first boot keeps
    /// /etc/fstab in step with the card's new id.
    private static func remedyForLoss(in tree: Tree) -> String {
        let root = Mount.all(in: tree["/etc/fstab"]).first { $0.folder == "/" && $0.source != "overlay" }
        let line = "console=tty1 root=\(root?.source.printable ?? "PARTUUID=ID") rootwait"
        let idAdvice = root == nil ? " 'lsblk -o NAME,PARTUUID' shows the root partition's ID." : ""
        return "Before you reboot, make it anew with the line '\(line)'.\(idAdvice) "
            + "Do not use an earlier copy, because a card gets a new root= at its first boot."
    }

    func checkIsPlainText() throws(Failure) {
        guard current.contains(0) else { return }
        throw Failure(
            .badData,
            "\(tree[path].printable) holds NUL bytes, so it is damaged or saved in an encoding that the firmware "
                + "cannot read.",
            remedy: "\(Line.remedyForNotUTF8) Then run pinfix setup again.")
    }

    /// Plans to write `original` to the backup, and then `bytes` to the file.
    func change(to bytes: [UInt8], backingUp original: [UInt8], in plan: inout Plan) {
        guard bytes != current else { return }
        plan.describe("Change", path, from: current, to: bytes)
        plan.edit(path, from: current, to: bytes)
        plan.preparations.append(Plan.Step(.write(original), path + Self.backupSuffix))
    }

    /// Plans to write `bytes` to the file, and then to remove the backup.
    func restore(to bytes: [UInt8], in plan: inout Plan) {
        if bytes != current {
            let isEditedSince = backup != nil && bytes != backup
            plan.describe(isEditedSince ? "Restore, keeping later edits," : "Restore", path, from: current, to: bytes)
            plan.edit(path, from: current, to: bytes)
        }
        for copy in [path + Self.earlierCopySuffix, path + Self.backupSuffix] where tree.has(copy) { plan.remove(copy) }
    }
}
