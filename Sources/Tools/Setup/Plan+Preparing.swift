import PinfixBoards
import PinfixJournal
import PinfixLinux
import PinfixSettings
import PinfixText

extension Plan {
    /// The changes that make the board ready for these settings.
    package init(preparing tree: Tree, for settings: Settings, sharing: Sharing) throws(Failure) {
        self.tree = tree
        let board = try Board.find(settings.board, root: tree["/"])
        let boot = try BootFiles(in: tree, board: board)
        let source = Source(settings.receiver, in: tree)
        if let place = source.place {
            notes.append("The receiver is \(place), so the header's UART is left as it is.")
        } else if let board {
            try prepareUART(of: board, boot: boot)
        } else if settings.board.trimmed.asciiLowercased != "none" {
            try reportUnknownBoard(hasBootFiles: boot != nil)
        }

        let leds = try activityLEDs(sharing, for: settings, on: board)
        let sandbox = try Sandbox(for: settings, activityLEDs: leds, in: tree)
        let unitLines = sandbox.serviceLines(for: settings, in: tree)
        notes += settings.card.misplacementWarnings
        if boot?.isWholeTree == true {
            try reportBootPartitionAlone(sharing: sharing, needsDropIn: !unitLines.isEmpty)
            return
        }
        try put(sandbox.ledRuleLines, in: Sandbox.ledRule)
        try put(Sandbox.serviceSection(unitLines), in: Sandbox.dropIn)
        try put(sandbox.mountRuleLines, in: Sandbox.mountRule)
        makeFolders(sandbox.folders)
        try prepareUSBCopy(sharing, sandbox: sandbox)
        try prepareSharing(sharing, for: settings)
        try prepareWeb(sharing, sandbox: sandbox)
        try prepareWiredLED(sharing, for: settings, on: board)
        notes += sandbox.notes + source.notes(in: tree)
    }

    private mutating func prepareUART(of board: Board, boot: BootFiles?) throws(Failure) {
        notes += board.notes.map { $0.printable }
        if !board.configLines.isEmpty || !board.consoles.isEmpty {
            guard let boot else {
                let folders = "\(tree["/boot/firmware"].printable) or \(tree["/boot"].printable)"
                throw Failure(
                    .missingInput, "There is no config.txt to edit in \(folders).",
                    remedy: "Mount the boot partition there, then run pinfix setup again.")
            }
            try boot.prepare(in: &self)
        }
        if let boot {
            for port in boot.headerPorts { try maskSerialLogin(on: port) }
        } else if let uart = board.uart {
            try maskSerialLogin(on: Files.name(of: uart))
        }
    }

    /// A system with a config.txt is a Raspberry Pi, whose UART setup could prepare if it knew the model.
    private mutating func reportUnknownBoard(hasBootFiles: Bool) throws(Failure) {
        let names = BoardCatalogue(root: tree["/"]).paths.map(Board.name(ofFile:))
        let remedy = "Name it with --board: \((names + ["the path of a board file"]).alternatives)."
        if hasBootFiles { throw Failure(.settings, "Cannot tell which board this is for.", remedy: remedy) }
        notes.append("This board is unknown, so its UART is left as it is. A USB receiver needs no UART. \(remedy)")
    }

    private mutating func reportBootPartitionAlone(sharing: Sharing, needsDropIn: Bool) throws(Failure) {
        guard !sharing.isWanted else {
            throw Failure(
                .missingInput,
                "This is only the boot partition, and what you asked to turn on needs files on the root partition.",
                remedy: "Run pinfix setup on the board, or give --root the card's other partition.")
        }
        if needsDropIn { notes.append("This is only the boot partition. Run pinfix setup on the board too.") }
    }

    private mutating func makeFolders(_ folders: [WrittenFolder]) {
        for mountPoint in folders.compactMap({ $0.emptyMountPoint }).withoutRepeats where !tree.has(mountPoint) {
            describe("Add the mount point", mountPoint)
            steps.append(Step(.makeFolder, mountPoint))
        }
        for folder in folders where folder.needsMaking {
            describe("Add the service's folder", folder.path)
            steps += [Step(.makeFolder, folder.path), Step(.giveToService, folder.path)]
        }
    }
}
