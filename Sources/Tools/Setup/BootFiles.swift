import PinfixBoards
import PinfixLinux
import PinfixReceiver
import PinfixText

/// The config.txt and cmdline.txt that a Raspberry Pi boots with.
package struct BootFiles {
    /// Raspberry Pi OS leaves a /boot/config.txt with this sentence, when the real file is in /boot/firmware.
    private static let movedNotice: String = "The file you are looking for has moved"
    private static let usualCommandLine: String = "cmdline.txt"

    private let tree: Tree
    private let folder: String
    private let config: FirmwareConfig
    private let board: Board?

    /// Returns nil if the tree has no real config.txt.
    package init?(in tree: Tree, board: Board?) throws(Failure) {
        self.tree = tree
        self.board = board
        for folder in ["/boot/firmware", "/boot", ""] {
            guard let bytes = try tree.read(folder + "/config.txt") else { continue }
            if bytes.textLines.contains(where: { $0.hasPrefix(Self.movedNotice) }) { continue }
            self.folder = folder
            config = FirmwareConfig(bytes, board: board) { name in try? tree.read("\(folder)/\(name)") }
            return
        }
        return nil
    }

    /// Whether the tree is only the boot partition, without the rest of the system.
    var isWholeTree: Bool { folder.isEmpty }

    package var configPath: String { folder + "/config.txt" }

    /// In config.txt, `cmdline=` may name another file, and `os_prefix=` a folder in which to look for it first.
    package var commandLinePath: String {
        let name = config.certainValue(of: "cmdline") ?? Self.usualCommandLine
        let prefix = config.certainValue(of: "os_prefix") ?? ""
        let prefixed = "\(folder)/\(prefix)\(name)"
        return tree.has(prefixed) ? prefixed : "\(folder)/\(name)"
    }

    /// The lines of config.txt that the board's UART needs, and that are not sure to be in force.
    package var missingLines: [String] { config.missing(board?.configLines ?? []) }

    /// The names under which the kernel may know the header's UART.
    var headerPorts: [String] { board.map(headerPorts(on:)) ?? [] }

    /// The words of cmdline.txt that give the header's UART to a console or to the kernel's debugger.
    package var consoleWords: [String] {
        let bytes = (try? tree.read(commandLinePath)) ?? []
        return KernelCommandLine(bytes).claims(on: headerPorts)
    }

    /// Whether the next kernel update will give the header's UART to a console.
    package var regainsConsole: Bool { !headerPorts.isEmpty && debianFirmware?.putsConsole(on: headerPorts) == true }

    private var debianFirmware: DebianFirmware? { DebianFirmware(in: tree, configPath: configPath) }

    /// Plans to take the console off the header's UART, and then to switch the UART on.
    ///
    /// In this order, a power cut between the two cannot leave a console on a UART that a receiver talks to.
    func prepare(in plan: inout Plan) throws(Failure) {
        let boards = tree.knownBoards(with: board)
        if !headerPorts.isEmpty {
            let file = try BootFile(commandLinePath, in: tree)
            if let freed = try editableCommandLine(in: file).freeing(headerPorts) {
                file.change(to: freed.bytes, backingUp: commandLineWithoutSetup(file, boards: boards), in: &plan)
            }
        }
        let file = try BootFile(configPath, in: tree)
        try file.checkIsPlainText()
        let changed = config.adding(board?.configLines ?? [])
        file.change(to: changed, backingUp: configWithoutSetup(file, boards: boards), in: &plan)
        guard let debianFirmware else { return }
        if isWholeTree {
            plan.notes.append(
                "Debian writes these files anew at each kernel update. Run pinfix setup on the board too, so that the "
                    + "changes last.")
        } else {
            try debianFirmware.prepare(board: board, headerPorts: headerPorts, in: &plan)
        }
    }

    /// Plans to take setup's changes out of both files, for whichever of `boards` they were made.
    func undo(boards: [Board], in plan: inout Plan) throws(Failure) {
        let file = try BootFile(configPath, in: tree)
        file.restore(to: configWithoutSetup(file, boards: boards), in: &plan)
        for line in ConfigMarks.usersLines(in: file.current, setupsLines: boards.flatMap { $0.configLines }) {
            plan.notes.append(
                "\(tree[configPath].printable) has \(line.cited) between setup's marks. No known board file asks for "
                    + "that line, so it stays.")
        }
        for path in possibleCommandLinePaths where tree.has(path + BootFile.backupSuffix) {
            let file = try BootFile(path, in: tree)
            if file.current != file.backup { _ = try editableCommandLine(in: file) }
            file.restore(to: commandLineWithoutSetup(file, boards: boards), in: &plan)
        }
    }

    /// Every file that the firmware of some board may take its command line from.
    private var possibleCommandLinePaths: [String] {
        let names = [Self.usualCommandLine] + config.possibleValues(of: "cmdline").compactMap { $0 }
        let prefixes = [""] + config.possibleValues(of: "os_prefix").compactMap { $0 }
        return prefixes.flatMap { prefix in names.map { "\(folder)/\(prefix)\($0)" } }.withoutRepeats
    }

    private func headerPorts(on board: Board) -> [String] {
        guard !board.consoles.isEmpty else { return [] }
        var ports = board.consoles
        if let found = PortFinder(headerUART: board.uart, root: tree.prefix).header {
            ports.append(Files.name(of: found))
        }
        // On a Pi 5, serial0 is the debug socket, unless one of these two settings moves it to the header.
        if config.mayBeOn("enable_uart") || config.mayBeOn("dtparam=uart0_console") { ports.append("serial0") }
        return ports.withoutRepeats
    }

    private func editableCommandLine(in file: BootFile) throws(Failure) -> KernelCommandLine {
        try file.checkIsPlainText()
        let line = KernelCommandLine(file.current)
        try line.checkIsSound(path: tree[file.path])
        return line
    }

    private func configWithoutSetup(_ file: BootFile, boards: [Board]) -> [UInt8] {
        let bytes = ConfigMarks.removing(from: file.current, setupsLines: boards.flatMap { $0.configLines })
        guard bytes != file.current, let backup = file.backup else { return bytes }
        // If the file's last line had no line end, setup added one before its block. Only the backup is without it.
        let differsOnlyInLastLineEnd = bytes.starts(with: backup) && bytes.textLines == backup.textLines
        return differsOnlyInLastLineEnd ? backup : bytes
    }

    private func commandLineWithoutSetup(_ file: BootFile, boards: [Board]) -> [UInt8] {
        guard let backup = file.backup else { return file.current }
        let current = KernelCommandLine(file.current)
        let original = KernelCommandLine(backup)
        let restored = current.restoringConsoles(of: original, on: ["serial0"] + boards.flatMap(headerPorts(on:)))
        if restored.words == current.words { return file.current }
        // Only the backup has the spacing and the byte order mark that the file had.
        return restored.words == original.words ? backup : restored.bytes
    }
}
