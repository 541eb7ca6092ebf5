import PinfixLinux
import PinfixText

// `--undo` must leave a unit that the user enabled or masked. So whenever setup does either, it also gives the unit a
// drop-in that holds only a comment. That mark is how undo tells setup's change from the user's.

extension Unit {
    fileprivate var mark: SetupFile {
        SetupFile(path: SetupFile.dropInPath(of: name), forms: [Self.markText(.enable), Self.markText(.mask)])
    }

    func isMarked(in tree: Tree) -> Bool { tree.has(mark.path) }

    fileprivate static func markText(_ verb: Systemctl.Verb) -> String {
        "# Setup ran 'systemctl \(verb.rawValue)' on this unit. 'pinfix setup --undo' takes that back."
    }
}

extension Plan {
    /// Plans to enable the unit. Returns false if it is enabled already.
    mutating func enable(_ unit: Unit) throws(Failure) -> Bool {
        try unit.checkCanStart(in: tree)
        guard !unit.isWanted(in: tree) else { return false }
        try markAndRun(Systemctl(.enable, unit))
        return true
    }

    /// Plans to mask a login that someone has enabled on the port.
    ///
    /// A login that systemd starts for the kernel's console needs no mask. It ends when cmdline.txt loses that console.
    mutating func maskSerialLogin(on port: String) throws(Failure) {
        let unit = Unit.serialLogin(on: port)
        guard unit.isWanted(in: tree), !unit.isMasked(in: tree) else { return }
        try mask(unit, orAsk: "Stop the login on \(port): sudo systemctl disable \(unit.name)")
    }

    /// Plans to mask the unit. If the mask would have to replace the user's own unit file, it notes `request` instead.
    mutating func mask(_ unit: Unit, orAsk request: String) throws(Failure) {
        guard !tree.has("\(Unit.folder)/\(unit.name)") else { return notes.append(request) }
        try markAndRun(Systemctl(.mask, unit))
    }

    /// Plans to unmask the unit, if it was setup that masked it.
    mutating func unmask(_ unit: Unit) throws(Failure) {
        guard unit.isMarked(in: tree) else { return }
        if unit.isMasked(in: tree) { run(Systemctl(.unmask, unit)) }
        try remove(unit.mark)
    }

    /// Plans to disable and unmask the units that have setup's mark, and to make the `listed` calls.
    mutating func undoUnits(listed: [Systemctl]) throws(Failure) {
        let dropInFolders = (try? Files.names(in: tree[Unit.folder])) ?? []
        let logins = dropInFolders.filter { $0.hasPrefix("serial-getty@") && $0.hasSuffix(".service.d") }
            .map { Unit(name: String($0.dropLast(".d".count))) }
        let masked = logins + Unit.rivals
        let possible =
            [Unit.gpsdSocket, .webSocket, .setClock].map { Systemctl(.disable, $0) }
            + masked.map { Systemctl(.unmask, $0) }
        let marked = possible.filter { $0.unit.isMarked(in: tree) }
        for call in (marked + listed).withoutRepeats where !call.isDone(in: tree) {
            if call.verb == .disable, call.unit.isMasked(in: tree) {
                notes.append(
                    "\(call.unit.name.printable) is masked, and systemctl does not disable a masked unit. "
                        + "If you unmask it, run: sudo \(call.text.printable)")
            } else {
                run(call)
            }
        }
        for call in marked { try remove(call.unit.mark) }
    }

    /// The mark is written first, so that a power cut cannot leave a change that undo does not know.
    private mutating func markAndRun(_ call: Systemctl) throws(Failure) {
        try put([Unit.markText(call.verb)], in: call.unit.mark)
        run(call)
    }

    private mutating func run(_ call: Systemctl) {
        summary.append("Run \(call.text.printable)")
        steps.append(Step(.systemctl(call), Unit.folder))
    }
}
