import PinfixLinux
import PinfixReceiver
import PinfixSettings
import PinfixText

/// The ways of sharing the receiver and the journal that setup's flags turn on. Any that is on already stays on.
package struct Sharing: Equatable, Sendable {
    var chrony: Bool
    var setClock: Bool
    var gpsd: Bool
    var usbCopy: Bool
    /// The file that `--config` names, if that is not the service's settings file. Setup does not edit it.
    var otherSettings: String?

    package init(
        chrony: Bool = false, setClock: Bool = false, gpsd: Bool = false, usbCopy: Bool = false,
        otherSettings: String? = nil
    ) {
        self.chrony = chrony
        self.setClock = setClock
        self.gpsd = gpsd
        self.usbCopy = usbCopy
        self.otherSettings = otherSettings
    }

    package var isWanted: Bool { chrony || setClock || gpsd || usbCopy }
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
        if sharing.gpsd, try enable(.gpsdSocket) {
            notes.append("Every user of this board will be able to read the position, not only the group dialout.")
        }
        if sharing.setClock, try enable(.setClock), feedsChrony {
            notes.append("chrony sets the clock too, so --set-clock is not needed beside it.")
        }
    }

    /// Returns the reason why pinfix-gpsd.socket cannot listen on gpsd's port, or nil if it can.
    private func gpsdPortConflict(in settings: Settings) -> Failure? {
        let port = NetworkAddress.gpsdPort
        func isLocalGpsdPort(_ endpoint: Endpoint) -> Bool {
            let localHosts = ["localhost", "127.0.0.1", "::1", "0.0.0.0", "::"]
            return endpoint.port == port && localHosts.contains(endpoint.host.asciiLowercased)
        }
        if let source = settings.receiver.network, isLocalGpsdPort(source.endpoint) {
            return Failure(
                .settings,
                "device is \(source.text.printable), so gpsd has port \(String(port)) and serves its programs itself.",
                remedy: "To serve them from pinfix, set 'device' to the receiver.")
        }
        if let listener = settings.gpsdListen, isLocalGpsdPort(listener) {
            return Failure(
                .settings, "gpsd-listen is \(listener.description), so the service opens port \(String(port)) itself.",
                remedy: "To use \(Unit.gpsdSocket.name), remove that setting.")
        }
        guard Unit.rivalSocket.isEnabled(in: tree) else { return nil }
        return Failure(
            .settings, "gpsd.socket is enabled, and has port \(String(port)).",
            remedy: "Turn gpsd off with 'sudo systemctl disable --now gpsd.socket gpsd.service'.")
    }
}
