import Glibc
import PinfixBoards
import PinfixLinux
import PinfixSettings
import PinfixText

/// Does for the card image, at each boot, what `pinfix setup` does once for another system.
///
/// It runs as a generator of systemd, which may write only in /run. So each file that setup would put in /etc goes to
/// its twin in /run. A part that fails becomes a mistake for the service to show, and the other parts go on.
package struct CardBoot {
    private let tree: Tree
    private var file: CardFile
    private var settings: Settings { file.settings }
    /// The units that the settings turn on.
    private var wanted: [String] = []
    /// The lines of the service's drop-in.
    private var serviceLines: [String] = []

    /// Writes the files, and returns the mistakes in the settings.
    package static func run(in tree: Tree) throws(Failure) -> [String] {
        // systemd and udev warn about files that not everyone can read.
        umask(0o022)
        // The card's units run in this folder, so a relative path must mean the same here.
        chdir(tree[CardPaths.drive])
        var boot = CardBoot(tree: tree, file: CardFile(in: tree))
        try boot.writeAll()
        return boot.file.mistakes
    }

    private mutating func writeAll() throws(Failure) {
        do { try prepareSticks() } catch { file.note(error.message) }
        do { try prepareSandbox() } catch { file.note(error.message) }
        do { try prepareHooks() } catch { file.note(error.message) }
        do { try preparePage() } catch { file.note(error.message) }
        do { try prepareHotspot() } catch { file.note(error.message) }
        do { try prepareChrony() } catch { file.note(error.message) }
        do { try prepareTimeZone() } catch { file.note(error.message) }
        prepareNetwork()
        for problem in CardUpdate.problems(in: tree) { file.note(problem) }
        try write(file.mistakes, to: CardPaths.mistakes)
        try write(file.servicesLines, to: CardPaths.settings)
        try hidePasswords()
        try put(Sandbox.serviceSection(serviceLines), at: Sandbox.dropIn.path)
        let wants = wanted.isEmpty ? [] : ["[Unit]"] + wanted.withoutRepeats.map { "Wants=" + $0 }
        try put(wants, at: SetupFile.dropInPath(of: "multi-user.target"))
    }

    /// This comes before the sandbox, which finds the sticks by their mount units.
    private func prepareSticks() throws(Failure) {
        let paths = settings.writtenFiles.map { $0.path } + settings.indexPaths
        let sticks = paths.compactMap { try? CardStick(holding: $0) }.withoutRepeats
        for stick in sticks { try put(stick.unitLines, at: stick.unitPath) }
        try put(sticks.flatMap { $0.ruleLines }, at: Sandbox.mountRule.path)
        // The service can be let into a mount point only if that exists when the service starts.
        try put(sticks.map { "d \($0.folder) 0755" }, at: "/etc/tmpfiles.d/pinfix-sticks.conf")
    }

    private mutating func prepareSandbox() throws(Failure) {
        // The service reports a bad `board` itself.
        let board = try? Board.find(settings.board, root: tree["/"])
        for conflict in Wiring(settings.panel, defaults: board?.panel).conflicts { file.note(conflict) }
        let leds = try? Plan(tree: tree).activityLEDs(Sharing(), for: settings, on: board)
        let sandbox = try Sandbox(for: settings, activityLEDs: leds ?? [], in: tree)
        serviceLines += sandbox.serviceLines(for: settings, in: tree)
        try put(sandbox.ledRuleLines, at: Sandbox.ledRule.path)
        guard settings.card.usbCopy else { return }
        try put([USBCopyFiles.ruleLine], at: USBCopyFiles.rule.path)
        try put(Sandbox.serviceSection(sandbox.folderLines), at: USBCopyFiles.dropIn.path)
    }

    /// Hooks get the network, since nobody could add a drop-in for that. A script is replaced by its tidied copy.
    private mutating func prepareHooks() throws(Failure) {
        var seen: Set<String> = []
        for command in settings.hooks.commands {
            serviceLines += Sandbox.networkLines
            let hook = try CardHook(command, in: tree)
            guard let script = hook.script, seen.insert(hook.path).inserted else { continue }
            let copy = "\(CardPaths.generated)/hook-\(String(seen.count))"
            try write(bytes: script, to: copy, mode: 0o755)
            serviceLines.append(Sandbox.line(showing: copy, inPlaceOf: hook.path))
        }
    }

    private mutating func preparePage() throws(Failure) {
        guard let password = settings.card.webPassword else { return }
        try write([password.revealed], to: CardPaths.generated + "/web-password", mode: 0o600)
        wanted.append(Unit.webSocket.name)
    }

    private func prepareHotspot() throws(Failure) {
        guard let hotspot = try Hotspot(settings.card) else { return }
        try write(hotspot.hostapdLines, to: CardPaths.hotspot, mode: 0o600)
    }

    private mutating func prepareChrony() throws(Failure) {
        guard let socket = settings.chronySocket else { return }
        let files = try ChronyFiles(socket: socket, in: tree)
        try write(files.clockLines, to: CardPaths.generated + "/chrony/receiver.conf")
        try put(files.dropInLines, at: ChronyFiles.dropIn.path)
        wanted.append("chrony.service")
    }

    /// /etc/localtime is a link to this file. Without the file, local time is UTC.
    private func prepareTimeZone() throws(Failure) {
        guard let zone = settings.card.timeZone else { return }
        let rules = try tree.read(try TimeZones(in: tree).path(of: zone)) ?? []
        try write(bytes: rules, to: CardPaths.generated + "/localtime", mode: 0o644)
    }

    /// The box joins no network, not even by cable, unless a setting has a use for one.
    private mutating func prepareNetwork() {
        let serviceUsesNetwork = serviceLines.contains(where: Sandbox.networkLines.contains)
        let isUsed = serviceUsesNetwork || settings.card.webPassword != nil
        guard isUsed || tree.has(CardPaths.hotspot) else { return }
        if !isUsed { file.note("The hotspot leads to no page. Set 'web-password' in pinfix.conf.") }
        wanted += ["systemd-networkd.service", "systemd-resolved.service"]
    }

    /// Everyone can read a file on FAT. So the units that run as other users than root are kept from the original.
    private func hidePasswords() throws(Failure) {
        let originals = ["pinfix.conf", "pinfix.conf.txt"].map { "InaccessiblePaths=-\(CardPaths.drive)/\($0)" }
        // A drop-in for "pinfix-.service" applies to each service whose name begins with "pinfix-".
        for unit in [Unit.service.name, "pinfix-.service"] {
            try put(Sandbox.serviceSection(originals), at: "\(Unit.folder)/\(unit).d/60-pinfix-passwords.conf")
        }
    }

    /// Writes the twin in /run of a file in /etc, unless there are no lines.
    private func put(_ lines: [String], at path: String) throws(Failure) {
        if !lines.isEmpty { try write(lines, to: "/run" + path.dropFirst("/etc".count)) }
    }

    private func write(_ lines: [String], to path: String, mode: mode_t = 0o644) throws(Failure) {
        try write(bytes: lines.flatMap { ($0 + "\n").utf8 }, to: path, mode: mode)
    }

    private func write(bytes: [UInt8], to path: String, mode: mode_t) throws(Failure) {
        // systemd runs its generators again at each reload, and by then a unit may be using the file.
        guard (try? tree.read(path)) != bytes else { return }
        try Files.makeFolder(tree[Files.folder(of: path)])
        try Files.replace(tree[path], with: bytes, mode: mode)
    }
}
