import PinfixLinux
import PinfixReceiver
import PinfixSettings
import PinfixText

/// The ways of sharing the receiver and its history that setup was asked to turn on. Those that are on already stay on.
package struct Sharing: Equatable {
    var chrony: Bool = false
    var setClock: Bool = false
    var gpsd: Bool = false
    var usbCopy: Bool = false
    /// The file that `--config` names, which is not the service's and so not setup's to edit.
    var otherSettings: String?

    package init(chrony: Bool, setClock: Bool, gpsd: Bool, usbCopy: Bool, otherSettings: String?) {
        self.chrony = chrony
        self.setClock = setClock
        self.gpsd = gpsd
        self.usbCopy = usbCopy
        self.otherSettings = otherSettings
    }

    package var isWanted: Bool { chrony || setClock || gpsd || usbCopy }
}

/// A unit that is off until a link in its target's folder turns it on.
package struct Unit: Sendable {
    package static let gpsdSocket: Unit = Unit(name: "pinfix-gpsd.socket", target: "sockets.target")
    static let setClock: Unit = Unit(name: "pinfix-set-clock.service", target: "multi-user.target")
    package static let service: Unit = Unit(name: "pinfix.service", target: "multi-user.target")
    /// gpsd's own, which listens on the same port.
    static let rivalSocket: Unit = Unit(name: "gpsd.socket", target: "sockets.target")

    package let name: String
    let target: String

    var linkPath: String { "/etc/systemd/system/\(target).wants/\(name)" }

    /// The unit's file, or the link that masks it.
    package func path(in tree: Tree) -> String? {
        ["/etc", "/usr/local/lib", "/usr/lib", "/lib"].map { "\($0)/systemd/system/\(name)" }.first(where: tree.has)
    }

    func installedPath(in tree: Tree) throws(Failure) -> String {
        guard let path = path(in: tree) else {
            throw Failure(
                .missingInput,
                "\(name) is not installed. Install the package, or run 'scripts/install --service', then run "
                    + "pinfix setup again.")
        }
        guard !tree.isMasked(path) else {
            throw Failure(.settings, "\(name) is masked.", remedy: "Run 'sudo systemctl unmask \(name)' first.")
        }
        return path
    }

    /// A removed package leaves its link behind.
    package func isEnabled(in tree: Tree) -> Bool { tree.has(linkPath) && path(in: tree).map(tree.isMasked) == false }
}

extension Plan {
    mutating func share(_ sharing: Sharing, for settings: Settings, _ additions: inout Additions) throws(Failure) {
        let feedsChrony = try prepareChrony(sharing, for: settings, &additions)
        if let rival = gpsdRival(for: settings) {
            guard !sharing.gpsd else { throw Failure(.settings, rival) }
            if Unit.gpsdSocket.isEnabled(in: tree) {
                notes.append("\(rival) Or stop serving gpsd's programs: sudo systemctl disable \(Unit.gpsdSocket.name)")
            }
        }
        if sharing.gpsd, try additions.enable(.gpsdSocket, in: &self) {
            notes.append("Every user of this board will be able to read the position, not only the group dialout.")
        }
        if sharing.setClock, try additions.enable(.setClock, in: &self), feedsChrony {
            notes.append("chrony sets the clock too, so --set-clock is not needed beside it.")
        }
    }

    /// Returns whether chrony will be fed.
    private mutating func prepareChrony(_ sharing: Sharing, for settings: Settings, _ additions: inout Additions)
        throws(Failure) -> Bool
    {
        let socket = settings.chronySocket ?? (sharing.chrony ? ChronyFiles.usualSocket : nil)
        let isInstalled = ChronyFiles.isInstalled(in: tree)
        if socket != nil, !isInstalled {
            let advice =
                "chrony is not installed. Run 'sudo apt install chrony', then pinfix setup again. "
                + "To set the clock without chrony, use --set-clock."
            guard !sharing.chrony else { throw Failure(.unavailable, advice) }
            notes.append("chrony-socket is set, but \(advice)")
        }
        var files: ChronyFiles?
        if let socket, isInstalled { files = try ChronyFiles(socket: socket, in: tree) }
        try additions.put(files?.clock, at: ChronyFiles.clockPath, in: &self)
        try additions.put(files?.dropIn, at: ChronyFiles.dropInPath, in: &self)
        notes += files?.notes ?? []
        if let socket, settings.chronySocket == nil {
            if let other = sharing.otherSettings {
                notes.append("Add the line 'chrony-socket = \(socket)' to \(other.printable).")
            } else {
                try addChronySetting(&additions)
            }
        }
        return files != nil
    }

    /// Why the socket unit cannot have gpsd's port, and what to do.
    private func gpsdRival(for settings: Settings) -> String? {
        let port = NetworkAddress.gpsdPort
        func isLocal(_ endpoint: Endpoint) -> Bool {
            endpoint.port == port
                && ["localhost", "127.0.0.1", "::1", "0.0.0.0", "::"].contains(endpoint.host.asciiLowercased)
        }
        if let source = settings.receiver.network, isLocal(source.endpoint) {
            return
                "device is \(source.text.printable), so gpsd has port \(String(port)) and serves its programs itself. "
                + "To serve them from pinfix, set 'device' to the receiver."
        }
        if let own = settings.gpsdListen, isLocal(own) {
            return "gpsd-listen is \(own.description), so the service opens port \(String(port)) itself. "
                + "To use the socket unit, remove that setting."
        }
        guard Unit.rivalSocket.isEnabled(in: tree) else { return nil }
        return "gpsd.socket is enabled, and has port \(String(port)). "
            + "Turn gpsd off with 'sudo systemctl disable --now gpsd.socket gpsd.service'."
    }
}
