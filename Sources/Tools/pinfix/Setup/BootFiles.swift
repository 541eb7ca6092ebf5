import PinfixBoards
import PinfixLinux

/// The config.txt and cmdline.txt that a Raspberry Pi boots with.
struct BootFiles {
    let tree: Tree
    /// Empty when the tree is the boot partition alone.
    let folder: String
    let config: FirmwareConfig
    private let board: Board?

    /// Nil if there is no config.txt, or only the note that it has moved.
    init?(in tree: Tree, board: Board?) throws(Failure) {
        var found: (folder: String, bytes: [UInt8])?
        for folder in ["/boot/firmware", "/boot", ""] where found == nil {
            guard let bytes = try tree.read(folder + "/config.txt") else { continue }
            if !bytes.savedLines.contains(where: { $0.text.hasPrefix(Self.movedNotice) }) { found = (folder, bytes) }
        }
        guard let (folder, bytes) = found else { return nil }
        self.tree = tree
        self.folder = folder
        self.board = board
        config = FirmwareConfig(bytes, board: board) { try? tree.read("\(folder)/\($0)") }
    }

    private static let movedNotice: String = "The file you are looking for has moved"

    var configPath: String { folder + "/config.txt" }

    /// config.txt may name another file, or a folder to look in first.
    var commandLinePath: String {
        let name = config.values(of: "cmdline").first.flatMap { $0 } ?? "cmdline.txt"
        let prefixed = "\(folder)/\(config.values(of: "os_prefix").first.flatMap { $0 } ?? "")\(name)"
        return tree.has(prefixed) ? prefixed : "\(folder)/\(name)"
    }

    /// The lines that the board's UART needs, and that are not in force.
    var missingLines: [String] { config.missing(board?.configLines ?? []) }

    /// The names of the header's UART. On a Pi 5, serial0 is the debug socket unless config.txt moves it.
    var headerPorts: [String] {
        guard let ports = board?.consoles, !ports.isEmpty else { return [] }
        let isMoved = config.mayBeOn("enable_uart") || config.mayBeOn("dtparam=uart0_console")
        return isMoved && !ports.contains("serial0") ? ports + ["serial0"] : ports
    }

    /// The words of cmdline.txt that claim the header's UART.
    var consoleWords: [String] {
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
