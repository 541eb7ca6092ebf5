import Geo
import PinfixControl
import PinfixLinux
import PinfixSettings
import PinfixSetup

/// The feed to chrony and the server for gpsd's programs. What is not turned on is not mentioned.
struct SharingChecks {
    /// The first sample follows several steady epochs.
    private static let patience: Duration = .seconds(12)

    let settings: Settings
    let tree: Tree
    /// Whether the settings are those of the installed unit.
    let isForUnit: Bool

    /// The service's status once its feed has had time to start, if the receiver `hasFix` to start it with.
    func settled(_ status: Status?, hasFix: Bool) throws(Failure) -> Status? {
        guard var latest = status, latest.chrony != nil else { return status }
        var client = try ControlClient(.watch, socket: settings.socket)
        let end = KernelClock().now + (hasFix ? Self.patience : .zero)
        repeat { latest = try client.next() } while latest.chrony?.state == .waiting && KernelClock().now < end
        return latest
    }

    func chrony(service: Status?) -> [Finding] {
        guard let feed = service?.chrony else {
            guard settings.chronySocket != nil else { return [] }
            guard service != nil else {
                return [
                    Finding(
                        .chrony, .warning, "No samples are sent: only the service feeds chrony.", remedy: "Start it.")
                ]
            }
            let finding = Finding(
                .chrony, .failed(.settings), "chrony-socket is set, but the service runs without it.",
                remedy: "Have it read its settings again.", run: ["sudo systemctl reload pinfix"])
            return [finding]
        }
        if feed.state == .sending {
            let count = "\(String(feed.samples)) so far"
            return [
                Finding(.chrony, .passed, "Samples arrive, \(count). 'chronyc sources' shows whether chrony uses them.")
            ]
        }
        // While there is nothing to send, the service cannot know that it would fail.
        if let finding = settings.chronySocket.flatMap(obstacle) {
            return [finding]
        }
        var finding = Finding(.chrony, Failure(.unavailable, feed.message ?? "The service gives no cause."))
        guard feed.state == .failing else {
            finding.message = "No samples are sent yet. " + finding.message
            return [finding.asWarning]
        }
        // A chronyd that has ended leaves its socket behind.
        finding.commands = ["sudo systemctl restart chrony"]
        return [finding]
    }

    func gpsd(service: Status?) -> [Finding] {
        if let count = service?.gpsdClients {
            return [Finding(.gpsd, .passed, "gpsd's programs are served: \(String(count)) connected.")]
        }
        if let endpoint = settings.gpsdListen {
            if isForUnit, !Sandbox.allows(Sandbox.networkLines, in: tree) {
                return [
                    Sandbox.finding(.gpsd, "The service may not use the network, which gpsd-listen needs", in: tree)
                ]
            }
            guard service != nil else { return [Finding(.gpsd, .skipped, "Only the service serves gpsd's programs.")] }
            let finding = Finding(
                .gpsd, .failed(.unavailable), "The service does not listen on \(endpoint.description).",
                remedy:
                    "Stop whatever else has that port, such as gpsd, and restart the service. Its log has the cause.",
                run: ["sudo systemctl restart pinfix", "journalctl -u pinfix -n 20"])
            return [finding]
        }
        guard isForUnit, service != nil, Unit.gpsdSocket.isEnabled(in: tree) else { return [] }
        let name = Unit.gpsdSocket.name
        let finding = Finding(
            .gpsd, .failed(.unavailable), "\(name) is enabled, but the service was started without it.",
            remedy: "The socket must start first. If it cannot, another program has its port.",
            run: ["sudo systemctl stop pinfix", "sudo systemctl start \(name) pinfix"])
        return [finding]
    }

    /// What the file system shows to be in the way of the samples.
    private func obstacle(at socket: String) -> Finding? {
        let restart = ["sudo systemctl daemon-reload", "sudo systemctl restart chrony"]
        let setUp = ["sudo pinfix setup --chrony"] + restart
        let isSetUp = tree.has(ChronyFiles.dropInPath)
        guard let status = try? Files.status(tree[socket]) else {
            guard ChronyFiles.isInstalled(in: tree) else {
                return Finding(
                    .chrony, .failed(.unavailable),
                    "No samples arrive: there is no \(socket), and chrony is not installed.",
                    remedy: "Install it, or remove the 'chrony-socket' setting.",
                    run: ["sudo apt install chrony"] + setUp)
            }
            return Finding(
                .chrony, .failed(.unavailable), "No samples arrive: chrony has not made \(socket).",
                remedy: isSetUp
                    ? "Restart chrony. If that does not help, see 'journalctl -u chrony'."
                    : "Give chrony its reference clock.",
                run: isSetUp ? restart : setUp)
        }
        guard isForUnit, !tree.serviceHas(0o2, to: status) else { return nil }
        return Finding(
            .chrony, .failed(.permission), "No samples arrive: the service may not write to \(socket).",
            remedy: "chrony's unit must give the socket to the group \(Sandbox.group).", run: isSetUp ? restart : setUp)
    }
}

extension Sandbox {
    /// For something that the unit is not allowed. `problem` is a sentence without its full stop.
    static func finding(
        _ check: Finding.Check, _ problem: String, needing lines: [String] = networkLines, in tree: Tree
    )
        -> Finding
    {
        let restart = ["sudo systemctl daemon-reload", "sudo systemctl restart pinfix"]
        guard allows(lines, in: tree) else {
            return Finding(
                check, .failed(.permission), "\(problem): its unit lacks the drop-in.",
                remedy: "Have setup write \(dropInPath).", run: ["sudo pinfix setup"] + restart)
        }
        return Finding(
            check, .failed(.permission), "\(problem): its drop-in is not in force yet.", remedy: "Restart it.",
            run: restart)
    }
}
