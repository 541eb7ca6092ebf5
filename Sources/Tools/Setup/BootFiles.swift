import PinfixBoards
import PinfixLinux
import PinfixReceiver
import PinfixText

/// The config.txt and cmdline.txt that a Raspberry Pi boots with.
package struct BootFiles {
    let tree: Tree
    /// Empty when the tree is the boot partition alone.
    let folder: String
    let config: FirmwareConfig
    private let board: Board?

    /// Nil if there is no config.txt, or only the note that it has moved.
    package init?(in tree: Tree, board: Board?) throws(Failure) {
        self.tree = tree
        self.board = board
        for folder in ["/boot/firmware", "/boot", ""] {
            guard let bytes = try tree.read(folder + "/config.txt") else { continue }
            if bytes.textLines.contains(where: { $0.hasPrefix(Self.movedNotice) }) { continue }
            self.folder = folder
            config = FirmwareConfig(bytes, board: board) { try? tree.read("\(folder)/\($0)") }
            return
        }
        return nil
    }

    private static let movedNotice: String = "The file you are looking for has moved"

    package var configPath: String { folder + "/config.txt" }

    /// config.txt may name another file, or a folder to look in first.
    package var commandLinePath: String {
        let name = config.values(of: "cmdline").first.flatMap { $0 } ?? "cmdline.txt"
        let prefixed = "\(folder)/\(config.values(of: "os_prefix").first.flatMap { $0 } ?? "")\(name)"
        return tree.has(prefixed) ? prefixed : "\(folder)/\(name)"
    }

    /// The lines that the board's UART needs, and that are not in force.
    package var missingLines: [String] { config.missing(board?.configLines ?? []) }

    /// The names of the header's UART. On a Pi 5, serial0 is the debug socket unless config.txt moves it.
    package var headerPorts: [String] {
        guard var ports = board?.consoles, !ports.isEmpty else { return [] }
        let found = PortFinder(headerUART: board?.uart, root: tree.prefix).header.map(Files.name(of:))
        if let found, !ports.contains(found) { ports.append(found) }
        let isMoved = config.mayBeOn("enable_uart") || config.mayBeOn("dtparam=uart0_console")
        return isMoved && !ports.contains("serial0") ? ports + ["serial0"] : ports
    }

    /// The words of cmdline.txt that claim the header's UART.
    package var consoleWords: [String] {
        KernelCommandLine((try? tree.read(commandLinePath)) ?? []).claims(on: headerPorts)
    }

    /// The console goes first, so that a power cut cannot leave it on a UART that is switched on.
    func prepare(in plan: inout Plan) throws(Failure) {
        if !headerPorts.isEmpty {
            let file = try EditedFile(commandLinePath, in: tree, reverting: KernelCommandLine.reverting)
            let line = try KernelCommandLine(file.text(), path: tree[file.path])
            if let freed = line.freeing(headerPorts) { file.change(to: freed.bytes, in: &plan) }
        }
        let file = try EditedFile(configPath, in: tree, reverting: FirmwareConfig.reverting)
        _ = try file.text()
        file.change(to: config.adding(board?.configLines ?? []), in: &plan)
    }

    func undo(in plan: inout Plan) throws(Failure) {
        try EditedFile(configPath, in: tree, reverting: FirmwareConfig.reverting).undo(in: &plan)
        let usual = folder + "/cmdline.txt"
        for path in commandLinePath == usual ? [usual] : [commandLinePath, usual] {
            guard tree.has(path + EditedFile.backupSuffix) else { continue }
            let file = try EditedFile(path, in: tree, reverting: KernelCommandLine.reverting)
            if file.isEditedSince { _ = try KernelCommandLine(file.text(), path: tree[path]) }
            file.undo(in: &plan)
        }
    }
}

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
            throw Failure(
                .missingInput, "\(shownPath) is missing.", remedy: "Copy it back from \(source) before you reboot.")
        }
        let written = try tree.read(path + Self.writtenSuffix) ?? original ?? current
        self.current = current
        hasBackup = original != nil
        isEditedSince = current != written && current != original
        reverted = if let original, isEditedSince { reverting(current, original, written) } else { original ?? current }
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
            (.expect(current), path), (.write(reverted), path + Self.backupSuffix),
            (.write(bytes), path + Self.writtenSuffix),
        ]
        plan.steps.append((.write(bytes), path))
    }

    func undo(in plan: inout Plan) {
        guard hasBackup else { return }
        if reverted != current {
            plan.describe(
                isEditedSince ? "Restore, keeping later edits," : "Restore", path, from: current, to: reverted)
            plan.preparations.append((.expect(current), path))
            plan.steps.append((.write(reverted), path))
        }
        plan.describe("Remove", path + Self.backupSuffix)
        plan.steps += [(.remove, path + Self.writtenSuffix), (.remove, path + Self.backupSuffix)]
    }
}

/// Boot files are edited as bytes, so that whatever setup leaves alone stays as it was.
extension [UInt8] {
    /// Where the text begins, after any byte order mark.
    var textStart: Int { starts(with: [0xEF, 0xBB, 0xBF]) ? 3 : 0 }

    /// Without the line end, outer spaces and any byte order mark.
    var lineText: String { String(decoding: self, as: UTF8.self).trimmed }
    var textLines: [String] { savedLines.map { $0.lineText } }

    /// Each with its line end, so that the file can be put together again byte for byte.
    var savedLines: [[UInt8]] {
        var lines: [[UInt8]] = []
        var start = 0
        for (index, byte) in enumerated() {
            let isLast = index + 1 == count
            guard isLast || byte == 0x0A || byte == 0x0D && self[index + 1] != 0x0A else { continue }
            lines.append(Array(self[start...index]))
            start = index + 1
        }
        return lines
    }
}
