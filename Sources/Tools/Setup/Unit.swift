import PinfixLinux

/// A systemd unit. Its state is read from the files, so that a mounted card and a dry run need no `systemctl`.
package struct Unit: Hashable, Sendable {
    package static let service: Unit = Unit(name: "pinfix.service")
    package static let gpsdSocket: Unit = Unit(name: "pinfix-gpsd.socket")
    package static let webSocket: Unit = Unit(name: "pinfix-web.socket")
    static let webService: Unit = Unit(name: "pinfix-web.service")
    static let setClock: Unit = Unit(name: "pinfix-set-clock.service")
    static let usbCopy: Unit = Unit(name: "pinfix-usb-copy@.service")
    /// The units of gpsd itself. Its socket listens on the same port as `gpsdSocket`.
    ///
    /// Disabling them is not enough: gpsd's udev rule starts the socket whenever a receiver is plugged in.
    static let rivals: [Unit] = [Unit(name: "gpsd.socket"), Unit(name: "gpsd.service")]

    /// The folder of the administrator's own units, drop-ins, masks and links.
    static let folder: String = "/etc/systemd/system"
    /// The folders in which `systemctl enable` links the units that setup deals with.
    static let wantsFolders: [String] = ["sockets", "getty", "multi-user"].map { "\(folder)/\($0).target.wants" }

    package let name: String

    /// The login prompt on a serial port such as `ttyS0`.
    static func serialLogin(on port: String) -> Unit { Unit(name: "serial-getty@\(port).service") }

    /// Those of gpsd's units that are installed and not masked.
    package static func unmaskedRivals(in tree: Tree) -> [Unit] {
        rivals.filter { $0.path(in: tree) != nil && !$0.isMasked(in: tree) }
    }

    /// The path of the unit's file, or of the link that masks it. Nil if the unit is not installed.
    package func path(in tree: Tree) -> String? {
        ["/etc", "/usr/local/lib", "/usr/lib", "/lib"].map { "\($0)/systemd/system/\(name)" }.first(where: tree.has)
    }

    /// Whether the unit starts at boot. A link alone does not show that, because a removed package leaves it behind.
    package func isEnabled(in tree: Tree) -> Bool { isWanted(in: tree) && path(in: tree) != nil && !isMasked(in: tree) }

    /// Whether one of the targets that every boot reaches has a link to the unit.
    func isWanted(in tree: Tree) -> Bool { Self.wantsFolders.contains { tree.has("\($0)/\(name)") } }

    func isMasked(in tree: Tree) -> Bool {
        guard let path = path(in: tree) else { return false }
        return Files.resolved(tree[path]) == "/dev/null"
    }

    /// Throws if the unit is not installed, or is masked.
    func checkCanStart(in tree: Tree) throws(Failure) {
        guard path(in: tree) != nil else {
            throw Failure(
                .missingInput, "\(name) is not installed.",
                remedy: "Install the package, or run 'scripts/install --service', then run pinfix setup again.")
        }
        guard !isMasked(in: tree) else {
            throw Failure(.settings, "\(name) is masked.", remedy: "Run 'sudo systemctl unmask \(name)' first.")
        }
    }
}
