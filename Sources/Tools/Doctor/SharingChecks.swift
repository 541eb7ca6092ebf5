import Geo
import PinfixChecks
import PinfixControl
import PinfixLinux
import PinfixSettings
import PinfixSetup

/// Checks the feed to chrony and the server for gpsd's programs. Each gives a finding only if it is turned on.
struct SharingChecks {
    /// How long to wait for chrony's first sample, which the service sends only after several steady epochs.
    private static let sampleWait: Duration = .seconds(12)
    private static let restartChrony: [String] = ["sudo systemctl daemon-reload", "sudo systemctl restart chrony"]
    private static let setUpChrony: [String] = ["sudo pinfix setup --chrony"] + restartChrony

    let settings: Settings
    let tree: Tree
    let usesInstalledUnit: Bool
    /// What the running service found in its own checks.
    let serviceFindings: [Finding]

    /// Returns a newer status if the service feeds chrony. If the receiver has a fix, waits for the first sample.
    func statusOnceFeeding(_ status: Status?, hasFix: Bool) throws(Failure) -> Status? {
        guard status?.chrony != nil else { return status }
        var client = try ControlClient(.watch, socket: settings.socket)
        let deadline = KernelClock().now + Self.sampleWait
        var latest = try client.next()
        while hasFix, latest.chrony?.state == .waiting, KernelClock().now < deadline {
            latest = try client.next()
        }
        return latest
    }

    func chrony(service: Status?) -> Finding? {
        if let feed = service?.chrony { return finding(for: feed) }
        guard settings.chronySocket != nil else { return nil }
        guard service != nil else {
            return Finding(
                .chrony, .warning, "No samples are sent: only the service feeds chrony.", remedy: "Start the service.")
        }
        return Finding(
            .chrony, .failed(.settings), "chrony-socket is set, but the service runs without it.",
            remedy: "Have the service read its settings again.", run: [Service.reloadCommand])
    }

    private func finding(for feed: Status.Chrony) -> Finding {
        if feed.state == .sending, isChronySetUp, ChronyFiles.forgetsTime(in: tree) {
            return Finding(
                .chrony, .warning, "Samples arrive, but chronyd lacks -s, so it does not keep the time across a boot.",
                remedy: "Have setup add that option.", run: ["sudo pinfix setup"])
        }
        if feed.state == .sending {
            return Finding(
                .chrony, .passed,
                "Samples arrive, \(String(feed.samples)) so far. 'chronyc sources' shows whether chrony uses them.")
        }
        // A service that has no sample yet has not tried the socket, so its status would not show these two problems.
        if let finding = missingSocket ?? forbiddenSocket { return finding }
        let cause = feed.message ?? "The service gives no cause."
        if feed.state == .waiting { return Finding(.chrony, .warning, "No samples are sent yet. " + cause) }
        // The socket exists but takes no samples. chronyd leaves its socket behind when it ends.
        return Finding(.chrony, .failed(.unavailable), cause, run: ["sudo systemctl restart chrony"])
    }

    private var isChronySetUp: Bool { tree.has(ChronyFiles.dropInPath) }

    private var missingSocket: Finding? {
        guard let socket = settings.chronySocket, Files.isMissing(tree[socket]) else { return nil }
        guard ChronyFiles.isInstalled(in: tree) else {
            return Finding(
                .chrony, .failed(.unavailable),
                "No samples arrive: there is no \(socket), and chrony is not installed.",
                remedy: "Install chrony, or remove the 'chrony-socket' setting.",
                run: ["sudo apt install chrony"] + Self.setUpChrony)
        }
        let message = "No samples arrive: chrony has not made \(socket)."
        guard isChronySetUp else {
            return Finding(
                .chrony, .failed(.unavailable), message,
                remedy: "Add pinfix to chrony's settings as a reference clock.",
                run: Self.setUpChrony)
        }
        return Finding(
            .chrony, .failed(.unavailable), message,
            remedy: "Restart chrony. If that does not help, see 'journalctl -u chrony'.", run: Self.restartChrony)
    }

    private var forbiddenSocket: Finding? {
        guard var finding = serviceFindings.first(where: { $0.check == .chrony }) else { return nil }
        finding.commands = isChronySetUp ? Self.restartChrony : Self.setUpChrony
        return finding
    }

    func gpsd(service: Status?) -> Finding? {
        if let count = service?.gpsdClients {
            if let rivalWarning { return rivalWarning }
            return Finding(.gpsd, .passed, "gpsd's programs are served: \(String(count)) connected.")
        }
        if let endpoint = settings.gpsdListen {
            guard service != nil else { return Finding(.gpsd, .skipped, "Only the service serves gpsd's programs.") }
            if var noNetwork = serviceFindings.first(where: { $0.check == .gpsd }) {
                noNetwork.commands = Service.openSandboxCommands
                return noNetwork
            }
            return Finding(
                .gpsd, .failed(.unavailable), "The service does not listen on \(endpoint.description).",
                remedy:
                    "Stop whatever else has that port, such as gpsd, and restart the service. Its log has the cause.",
                run: ["sudo systemctl restart pinfix", "journalctl -u pinfix -n 20"])
        }
        guard usesInstalledUnit, service != nil, Unit.gpsdSocket.isEnabled(in: tree) else { return nil }
        let unit = Unit.gpsdSocket.name
        let maskRivals = rivalWarning?.commands ?? []
        return Finding(
            .gpsd, .failed(.unavailable), "\(unit) is enabled, but the service was started without it.",
            remedy: "Start the socket before the service. If the socket does not start, another program has its port.",
            run: maskRivals + ["sudo systemctl stop pinfix", "sudo systemctl start \(unit) pinfix"])
    }

    /// The warning for a gpsd that can start, and would then compete for the port that pinfix serves on.
    private var rivalWarning: Finding? {
        let usesPort = Unit.gpsdSocket.isEnabled(in: tree) || settings.listensOnGpsdPort
        let rivals = Unit.unmaskedRivals(in: tree).map { $0.name }
        guard usesPort, !settings.readsLocalGpsd, !rivals.isEmpty else { return nil }
        return Finding(
            .gpsd, .warning,
            "gpsd is installed and not masked. Plugging a receiver in starts it, and it needs the same port as pinfix.",
            remedy: "Mask it, or remove the package gpsd.",
            run: ["sudo systemctl mask --now " + rivals.joined(separator: " ")])
    }
}
