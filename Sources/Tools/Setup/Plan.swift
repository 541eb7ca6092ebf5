import Glibc
import PinfixBoards
import PinfixJournal
import PinfixLinux
import PinfixSettings
import PinfixText

/// What setup would do, worked out in full before anything is touched.
package struct Plan {
    enum Action {
        /// Stops the plan if a file is no longer what it was planned from.
        case expect([UInt8])
        case write([UInt8])
        case link(to: String)
        case remove, makeFolder, giveToService, removeFolderIfEmpty
    }

    typealias Step = (action: Action, path: String)

    let tree: Tree
    /// The changes, for people.
    package private(set) var summary: [String] = []
    /// What is left to do by hand.
    package var notes: [String] = []
    /// Checks and backups, all on the disk before the first of `steps`.
    var preparations: [Step] = []
    var steps: [Step] = []

    package var isEmpty: Bool { steps.isEmpty }

    mutating func describe(_ verb: String, _ path: String, from old: [UInt8] = [], to new: [UInt8] = []) {
        summary.append("\(verb) \(tree[path].printable)")
        summary += old.textLines.lacking(new.textLines).map { "  - \($0.printable)" }
        summary += new.textLines.lacking(old.textLines).map { "  + \($0.printable)" }
    }

    package func carryOut() throws(Failure) {
        for step in preparations + steps {
            // Removing a link does not follow it.
            let followed = if case .remove = step.action { Files.folder(of: step.path) } else { step.path }
            // A card's absolute links point into this machine.
            guard tree.resolved(followed) != nil else {
                throw Failure(
                    .badData,
                    "\(tree[step.path].printable) leads out of \(tree.prefix.printable) through a link, so nothing "
                        + "was changed. Run pinfix setup on the board itself.")
            }
        }
        for step in preparations + steps {
            if case .expect(let bytes) = step.action, try tree.read(step.path) != bytes {
                throw Failure(
                    .badData, "\(tree[step.path].printable) has just been edited.", remedy: "Run pinfix setup again.")
            }
            do throws(Failure) { try take(step) } catch {
                guard error.isPermission else { throw error }
                throw Failure(.permission, error.cause, remedy: "Use sudo.")
            }
        }
    }

    private func take(_ step: Step) throws(Failure) {
        let path = tree[step.path]
        // systemd and udev warn about files that not everyone can read.
        let previousMask = umask(0o022)
        defer { umask(previousMask) }
        switch step.action {
        case .expect: return
        case .write(let bytes):
            try Files.replace(path, with: bytes)
            // FAT notes a file's place and size in its folder entry, which the rename has just moved.
            try File(reading: path).sync()
        case .link(let target): try systemCall(writing: path) { symlink(target, path) }
        case .remove: if tree.has(step.path) { try Files.remove(path) }
        case .makeFolder: try Files.makeFolder(path)
        case .giveToService:
            // FAT has no owners. Doctor tells whether the service can write there.
            _ = lchown(path, tree.serviceUser ?? .max, tree.serviceGroup ?? .max)
            _ = chmod(path, 0o770)
        case .removeFolderIfEmpty: rmdir(path)
        }
        try? Files.syncFolder(Files.folder(of: path))
    }
}

extension Array where Element: Hashable {
    var withoutRepeats: [Element] {
        var seen: Set<Element> = []
        return filter { seen.insert($0).inserted }
    }

    /// The elements that are left once each of `others` has cancelled one.
    func lacking(_ others: [Element]) -> [Element] {
        var counts = Dictionary(others.map { ($0, 1) }, uniquingKeysWith: +)
        return filter { element in
            counts[element, default: 0] -= 1
            return counts[element, default: 0] < 0
        }
    }
}

extension Plan {
    /// The changes that make the board ready for these settings.
    package init(preparing tree: Tree, for settings: Settings, sharing: Sharing) throws(Failure) {
        self.tree = tree
        let board = try Board.find(settings.board, root: tree["/"])
        let boot = try BootFiles(in: tree, board: board)
        var additions = try Additions(in: tree)
        let source = Source(settings.receiver, in: tree)
        if let place = source.place {
            notes.append("The receiver is \(place), so the header's UART is left as it is.")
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
        let sandbox = try Sandbox(
            output: settings.output, readable: settings.serviceJournal.readable,
            latest: settings.latestPath(hasSocket: false),
            activityLEDs: try Self.activityLEDs(for: settings, on: board), in: tree)
        let dropIn = sandbox.dropIn(with: source.unitLines + (settings.gpsdListen == nil ? [] : Sandbox.networkLines))
        guard boot?.folder != "" else {
            guard !sharing.isWanted else {
                throw Failure(
                    .missingInput,
                    "This is only the boot partition, and --chrony, --set-clock, --gpsd and --usb-copy need the "
                        + "system's. Run pinfix setup on the board, or give --root the card's other partition.")
            }
            if dropIn != nil {
                notes.append("This is only the boot partition. Run pinfix setup on the board too.")
            }
            return
        }
        try additions.put(sandbox.rule, at: Sandbox.rulePath, in: &self)
        try additions.put(dropIn, at: Sandbox.dropInPath, in: &self)
        try additions.put(sandbox.mountRule, at: Sandbox.mountRulePath, in: &self)
        for point in sandbox.folders.compactMap({ $0.emptyMountPoint }).withoutRepeats where !tree.has(point) {
            additions.makeMountPoint(point, in: &self)
        }
        for folder in sandbox.folders where folder.needsMaking { additions.makeServiceFolder(folder.path, in: &self) }
        try prepareUSBCopy(isAsked: sharing.usbCopy, sandbox: sandbox, &additions)
        try share(sharing, for: settings, &additions)
        additions.save(in: &self)
        notes += sandbox.notes + source.notes(in: tree)
    }

    /// The changes that take back all of setup's. It needs neither the settings nor the board.
    package init(undoing tree: Tree) throws(Failure) {
        self.tree = tree
        if let boot = try BootFiles(in: tree, board: nil) {
            try boot.undo(in: &self)
        } else if tree.has("/boot/firmware") {
            notes.append(
                "\(tree["/boot/firmware"].printable) has no config.txt. If it is not mounted, mount it and undo again.")
        }
        var additions = try Additions(in: tree)
        try removeChronySetting(&additions)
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

    private static func activityLEDs(for settings: Settings, on board: Board?) throws(Failure) -> [String] {
        let wiring = Wiring(settings.panel, defaults: board?.panel)
        guard wiring.connections.contains(where: { $0.line == .activity }) else { return [] }
        if let names = board?.panel.activityLEDs, !names.isEmpty { return names }
        throw Failure(
            .settings, "No activity LED is known on this board.", remedy: "Name it with --board, or wire an LED.")
    }
}
