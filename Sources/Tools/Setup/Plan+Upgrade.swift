import PinfixBoards
import PinfixLinux
import PinfixSettings
import PinfixText

// Releases before 1.3.0 drove the wired LED's pin unless the settings said otherwise. An upgrade from one of them
// writes that pin into the settings, so that the LED goes on working.

extension Plan {
    /// The device tree names that those releases recognised. On any other machine they drove no pin by themselves.
    private static let earlierMachines: Set<String> = Set(
        [
            "model-zero-2", "model-zero-2-w", "3-model-a-plus", "3-model-b", "3-model-b-plus", "3-compute-module",
            "3-compute-module-lite", "3-compute-module-plus", "4-model-b", "400", "4-compute-module",
            "4-compute-module-s", "5-model-b", "500", "5-compute-module",
        ].map { "raspberrypi," + $0 } + ["radxa,zero-3w"])

    /// The change that keeps the pin in use. The plan is empty if the earlier release's default did not apply.
    package init(keepingWiredLEDIn tree: Tree) throws(Failure) {
        self.tree = tree
        let settings = try tree.settings(flags: []).settings
        // A user's own board file has no `wired-led`, and its `led` is still the default.
        guard var defaults = try earlierBoard(setting: settings.board)?.panel, let wired = defaults.wiredLED else {
            return
        }
        // The default did not apply if `led` is set, if each state has its own LED, or if the line has another use.
        defaults.led = .unused
        let withoutDefault = Wiring(settings.panel, defaults: defaults).connections
        defaults.led = wired
        guard Wiring(settings.panel, defaults: defaults).connections != withoutDefault else { return }

        // `led = auto` on the boot partition would overrule a line in /etc.
        let path = try bootSettings(thatSet: "led") ?? Settings.defaultPath
        let assignment = AddedSetting(led: wired).assignment
        try append(assignment + "  # The default before version 1.3.0.", toSettings: path)
        closingAdvice.append(
            "Added '\(assignment)' to \(tree[path].printable), so that the wired LED stays in use. "
                + "If no LED is wired there, remove that line.")
    }

    /// The board that the earlier release used with this `board` setting.
    private func earlierBoard(setting: String) throws(Failure) -> Board? {
        let catalogue = BoardCatalogue(root: tree["/"])
        if setting.trimmed.asciiLowercased != "auto" {
            // If the named board cannot be read, the service goes on with the one that it detects, and so does this.
            do { return try catalogue.find(setting) } catch {}
        }
        let machine = catalogue.machine
        guard machine.isEmpty else {
            return Self.earlierMachines.isDisjoint(with: machine) ? nil : try? catalogue.find("auto")
        }
        // A card that is upgraded in a chroot has no device tree. Every Raspberry Pi had the same default.
        guard try BootFiles(in: tree, board: nil) != nil || tree.has("/etc/rpi-issue") else { return nil }
        let boards = catalogue.paths.compactMap { try? Board(path: $0) }
        guard boards.allSatisfy(catalogue.isShipped) else {
            throw Failure(.settings, "Cannot tell whether this card uses one of the files in /etc/pinfix/boards.")
        }
        return try catalogue.find("pi-4")
    }
}
