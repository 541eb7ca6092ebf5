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
    /// The file without setup's changes, as of the last time that setup changed it.
    let backup: [UInt8]?
    private let tree: Tree

    init(_ path: String, in tree: Tree) throws(Failure) {
        self.path = path
        self.tree = tree
        backup = try tree.read(path + Self.backupSuffix)
        guard let current = try tree.read(path) else {
            let source = backup == nil ? "the system's image" : tree[path + Self.backupSuffix].printable
            throw Failure(
                .missingInput, "\(tree[path].printable) is missing.",
                remedy: "Copy it back from \(source) before you reboot.")
        }
        self.current = current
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
