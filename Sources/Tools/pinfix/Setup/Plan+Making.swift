import PinfixBoards
import PinfixLinux
import PinfixSettings
import PinfixText

extension Plan {
    /// The changes that make the board ready for these settings.
    init(preparing tree: Tree, for settings: Settings) throws(Failure) {
        self.init(tree)
        let board = try Board.find(settings.board, root: tree["/"])
        let boot = try BootFiles(in: tree, board: board)
        var additions = try Additions(in: tree)
        if let device = settings.receiver.device,
            ["/dev/ttyUSB", "/dev/ttyACM", "/dev/serial/by-"].contains(where: device.hasPrefix)
        {
            notes.append("The receiver is on USB (\(device.printable)), so the header's UART is left as it is.")
        } else if let board {
            try prepareUART(of: board, boot: boot)
            for port in boot?.headerPorts ?? board.uart.map({ [Files.name(of: $0)] }) ?? [] {
                additions.maskGetty(on: port, in: &self)
            }
        } else if settings.board.trimmed.asciiLowercased != "none" {
            let names = BoardCatalogue(root: tree["/"]).paths.map(Board.name(ofFile:))
            let advice = "Name it with --board: \((names + ["the path of a board file"]).alternatives)."
            guard boot == nil else { throw Failure(.settings, "Cannot tell which board this is for. \(advice)") }
            notes.append("This board is unknown, so its UART is left as it is. A USB receiver needs none. \(advice)")
        }
        let sandbox = try Sandbox(settings, board: board, in: tree)
        guard boot?.folder != "" else {
            if sandbox.dropIn != nil {
                notes.append("This is only the boot partition. Run pinfix setup on the board too.")
            }
            return
        }
        try additions.put(sandbox.rule, at: Sandbox.rulePath, in: &self)
        try additions.put(sandbox.dropIn, at: Sandbox.dropInPath, in: &self)
        if let folder = sandbox.newFolder { additions.makeJournalFolder(folder, in: &self) }
        additions.save(in: &self)
        notes += sandbox.notes
    }

    /// The changes that take back all of setup's. It needs neither the settings nor the board.
    init(undoing tree: Tree) throws(Failure) {
        self.init(tree)
        if let boot = try BootFiles(in: tree, board: nil) {
            try boot.undo(in: &self)
        } else if tree.has("/boot/firmware") {
            notes.append(
                "\(tree["/boot/firmware"].printable) has no config.txt. If it is not mounted, mount it and undo again.")
        }
        var additions = try Additions(in: tree)
        try additions.undo(in: &self)
    }

    private mutating func prepareUART(of board: Board, boot: BootFiles?) throws(Failure) {
        notes += board.notes.map { $0.printable }
        guard !board.configLines.isEmpty || !board.consoles.isEmpty else { return }
        guard let boot else {
            throw Failure(
                .missingInput,
                "There is no config.txt to edit in \(tree["/boot/firmware"].printable) or \(tree["/boot"].printable). "
                    + "Mount the boot partition there, then run pinfix setup again.")
        }
        try boot.prepare(in: &self)
    }
}

extension Sandbox {
    init(_ settings: Settings, board: Board?, in tree: Tree) throws(Failure) {
        let wiring = Wiring(settings.panel, defaults: board?.panel)
        let usesActivityLED = wiring.connections.contains { $0.line == .activity }
        let leds = usesActivityLED ? board?.panel.activityLEDs ?? [] : []
        guard !usesActivityLED || !leds.isEmpty else {
            throw Failure(.settings, "No activity LED is known on this board. Name it with --board, or wire an LED.")
        }
        try self.init(output: settings.output, activityLEDs: leds, in: tree)
    }
}
