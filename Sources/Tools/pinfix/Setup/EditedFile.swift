import PinfixLinux
import PinfixText

/// A boot file, with the two copies beside it that tell setup's changes from everyone else's.
struct EditedFile {
    typealias Reverting = (_ current: [UInt8], _ original: [UInt8], _ written: [UInt8]) -> [UInt8]

    static let backupSuffix: String = ".pinfix-backup"
    private static let writtenSuffix: String = ".pinfix-written"

    let path: String
    private let shownPath: String
    private let current: [UInt8]
    /// The file without setup's changes.
    private let reverted: [UInt8]
    private let hasBackup: Bool
    let isEditedSince: Bool

    init(_ path: String, in tree: Tree, reverting: Reverting) throws(Failure) {
        self.path = path
        shownPath = tree[path].printable
        let original = try tree.read(path + Self.backupSuffix)
        guard let current = try tree.read(path) else {
            let source = original == nil ? "the system's image" : shownPath + Self.backupSuffix
            throw Failure(.missingInput, "\(shownPath) is missing. Copy it back from \(source) before you reboot.")
        }
        let written = try tree.read(path + Self.writtenSuffix) ?? original ?? current
        self.current = current
        hasBackup = original != nil
        isEditedSince = current != written && current != original
        guard let original else {
            reverted = current
            return
        }
        reverted = isEditedSince ? reverting(current, original, written) : original
    }

    /// The bytes, if the firmware can read them.
    func text() throws(Failure) -> [UInt8] {
        guard current.contains(0) else { return current }
        throw Failure(
            .badData,
            "\(shownPath) is damaged or saved as UTF-16, which the firmware cannot read. Save it as plain UTF-8 "
                + "text, then run pinfix setup again.")
    }

    func change(to bytes: [UInt8], in plan: inout Plan) {
        guard bytes != current else { return }
        plan.describe("Change", path, from: current, to: bytes)
        plan.preparations += [
            .expect(path, current), .write(path + Self.backupSuffix, reverted),
            .write(path + Self.writtenSuffix, bytes),
        ]
        plan.steps.append(.write(path, bytes))
    }

    func undo(in plan: inout Plan) {
        guard hasBackup else { return }
        if reverted != current {
            plan.describe(
                isEditedSince ? "Restore, keeping later edits," : "Restore", path, from: current, to: reverted)
            plan.preparations.append(.expect(path, current))
            plan.steps.append(.write(path, reverted))
        }
        plan.describe("Remove", path + Self.backupSuffix)
        plan.steps += [.remove(path + Self.writtenSuffix), .remove(path + Self.backupSuffix)]
    }
}
