import PinfixLinux
import PinfixReceiver
import PinfixSettings
import PinfixText

/// What setup's flags turn on: the ways of sharing the receiver and the journal, and the wired LED. Any that is on
/// already stays on.
package struct Sharing: Equatable, Sendable {
    var chrony: Bool
    var setClock: Bool
    var gpsd: Bool
    var usbCopy: Bool
    var web: Bool
    var wiredLED: Bool
    /// The file that `--config` names, if that is not the service's settings file. Setup does not edit it.
    var otherSettings: String?

    package init(
        chrony: Bool = false, setClock: Bool = false, gpsd: Bool = false, usbCopy: Bool = false,
        web: Bool = false, wiredLED: Bool = false, otherSettings: String? = nil
    ) {
        self.chrony = chrony
        self.setClock = setClock
        self.gpsd = gpsd
        self.usbCopy = usbCopy
        self.web = web
        self.wiredLED = wiredLED
        self.otherSettings = otherSettings
    }

    package var isWanted: Bool { chrony || setClock || gpsd || usbCopy || web || wiredLED }
}

extension Plan {
    /// Plans the changes for chrony, for gpsd's programs, and for setting the clock.
    mutating func prepareSharing(_ sharing: Sharing, for settings: Settings) throws(Failure) {
        let feedsChrony = try prepareChrony(sharing, for: settings)
        if let conflict = gpsdPortConflict(in: settings) {
            if sharing.gpsd { throw conflict }
            if Unit.gpsdSocket.isEnabled(in: tree) {
                let command = "sudo systemctl disable \(Unit.gpsdSocket.name)"
                notes.append("\(conflict.message) Or stop serving gpsd's programs: \(command)")
            }
        }
        try keepGpsdAway(sharing, for: settings)
        if sharing.gpsd, try enable(.gpsdSocket) {
            notes.append("Every user of this board will be able to read the position, not only the group dialout.")
        }
        if sharing.setClock, try enable(.setClock), feedsChrony {
            notes.append("chrony sets the clock too, so --set-clock is not needed beside it.")
        }
    }

    /// Plans to mask gpsd's units while pinfix serves on gpsd's port, and to take setup's masks back otherwise.
    private mutating func keepGpsdAway(_ sharing: Sharing, for settings: Settings) throws(Failure) {
        let usesPort = sharing.gpsd || Unit.gpsdSocket.isEnabled(in: tree) || settings.listensOnGpsdPort
        guard usesPort, !settings.readsLocalGpsd else {
            for unit in Unit.rivals { try unmask(unit) }
            return
        }
        for unit in Unit.unmaskedRivals(in: tree) {
            try mask(unit, orAsk: "Remove \(Unit.folder)/\(unit.name), which keeps setup from masking gpsd.")
        }
    }

    /// Returns the reason why pinfix-gpsd.socket cannot listen on gpsd's port, or nil if it can.
    private func gpsdPortConflict(in settings: Settings) -> Failure? {
        let port = NetworkAddress.gpsdPort
        if let source = settings.receiver.network, source.endpoint.isLocal, source.endpoint.port == port {
            return Failure(
                .settings,
                "device is \(source.text.printable), so gpsd has port \(String(port)) and serves its programs itself.",
                remedy: "To serve them from pinfix, set 'device' to the receiver.")
        }
        guard let listener = settings.gpsdListen, settings.listensOnGpsdPort else { return nil }
        return Failure(
            .settings, "gpsd-listen is \(listener.description), so the service opens port \(String(port)) itself.",
            remedy: "To use \(Unit.gpsdSocket.name), remove that setting.")
    }
}

extension Settings {
    /// Whether `gpsd-listen` takes the address that gpsd's own socket has.
    package var listensOnGpsdPort: Bool { gpsdListen?.isLocal == true && gpsdListen?.port == NetworkAddress.gpsdPort }

    /// Whether the service needs a gpsd on this board.
    package var readsLocalGpsd: Bool { receiver.network?.isGpsd == true && receiver.network?.endpoint.isLocal == true }
}

extension Endpoint {
    fileprivate var isLocal: Bool { ["localhost", "127.0.0.1", "::1", "0.0.0.0", "::"].contains(host.asciiLowercased) }
}
