import PinfixBoards
import PinfixLinux
import PinfixSettings
import PinfixText

extension AddedSetting {
    init(led line: LineSpec) { self.init(key: "led", value: line.text) }
}

extension Plan {
    /// Plans to turn the wired LED on for `--wired-led`. Without that flag, it offers the LED in the closing advice.
    mutating func prepareWiredLED(_ sharing: Sharing, for settings: Settings, on board: Board?) throws(Failure) {
        let wired = board?.panel.wiredLED
        guard sharing.wiredLED else {
            let connections = Wiring(settings.panel, defaults: board?.panel).connections
            let usesOwnLED = connections.contains { $0.setting == "led" && $0.line == .activity }
            guard let wired, usesOwnLED, settings.panel.led == nil else { return }
            closingAdvice.append(
                "pinfix uses the board's own LED. If you have wired an LED to \(wired.text.printable), turn it "
                    + "on with: sudo pinfix setup --wired-led")
            return
        }
        var panel = try sharing.otherSettings == nil ? tree.settings(flags: []).settings.panel : settings.panel
        if case .line? = panel.led ?? board?.panel.led { return }
        guard let wired else {
            throw Failure(
                .settings, "No pin for a wired LED is known on this board.",
                remedy: "Name the board with --board, or set 'led' to the LED's GPIO line.")
        }
        let earlierConflicts = Wiring(panel, defaults: board?.panel).conflicts
        panel.led = wired
        guard Wiring(panel, defaults: board?.panel).conflicts == earlierConflicts else {
            throw Failure(
                .settings, "The settings use \(wired.text.printable) for something other than the LED.",
                remedy: "Wire the LED to another GPIO line, and set 'led' to that.")
        }
        try add(AddedSetting(led: wired), otherSettings: sharing.otherSettings)
    }

    /// The names in /sys/class/leds that setup must open to the service. Empty if the board's own LED is not used, or
    /// is only the default of a shipped board file: the packaged unit and udev rules allow for that.
    func activityLEDs(_ sharing: Sharing, for settings: Settings, on board: Board?) throws(Failure) -> [String] {
        var panel = settings.panel
        if sharing.wiredLED { panel.led = board?.panel.wiredLED }
        var defaults = board?.panel
        if let board, BoardCatalogue(root: tree["/"]).isShipped(board) { defaults?.led = .unused }
        let wiring = Wiring(panel, defaults: defaults)
        guard wiring.connections.contains(where: { $0.line == .activity }) else { return [] }
        if let names = board?.panel.activityLEDs, !names.isEmpty { return names }
        throw Failure(
            .settings, "No activity LED is known on this board.", remedy: "Name the board with --board, or wire an LED."
        )
    }
}
