import Glibc
import PinfixChecks
import PinfixLinux
import PinfixText

/// Another process that has a port open.
struct Holder: Equatable {
    enum Kind: Equatable { case login, gpsd, modemManager, pinfix, other }

    var process: pid_t
    var name: String
    /// The systemd service that the process belongs to.
    var unit: String?

    var kind: Kind {
        switch name {
        case "agetty", "getty", "mgetty", "login", "(agetty)": .login
        case "gpsd": .gpsd
        case "ModemManager": .modemManager
        case "pinfix": .pinfix
        default: .other
        }
    }

    var title: String { "\(name) (process \(String(process)))" }

    /// The failure for a port that this process holds, with the way to make it let go.
    func finding(on port: String) -> Finding {
        var finding = Finding(.port, .failed(.unavailable), "\(port) is held by \(title).")
        switch kind {
        case .login:
            finding.remedy =
                "Take the login console off the port. If the port is not the header's, mask its serial-getty unit."
            finding.commands = ["sudo pinfix setup", "sudo reboot"]
        case .gpsd:
            finding.remedy = "Stop gpsd and mask it. If it is only disabled, plugging a receiver in starts it again."
            finding.commands = ["sudo systemctl mask --now gpsd.socket gpsd.service"]
        case .modemManager:
            finding.remedy =
                "Switch ModemManager off. If you have a modem, give the receiver a udev rule with "
                + "ENV{ID_MM_DEVICE_IGNORE}=\"1\" instead."
            finding.commands = ["sudo systemctl disable --now ModemManager.service"]
        case .pinfix:
            finding.remedy = Self.otherPinfixRemedy
        case .other:
            finding.remedy = "Stop it."
            finding.commands = [unit.map { "sudo systemctl stop \($0.shellWord)" } ?? "sudo kill \(String(process))"]
        }
        return finding
    }

    static let otherPinfixRemedy: String =
        "If this process is the pinfix service, run doctor again with --socket and the path of its control socket. "
        + "Otherwise, stop the process."
}

extension Holder {
    /// Finds the holders in /proc. Only root can see the open files of other users' processes.
    static func all(of port: String) -> [Holder] {
        // Only terminals have holders worth naming. Many processes have a device such as /dev/null open.
        guard let device = Files.resolved(port),
            device.hasPrefix("/dev/pts/") || Files.exists("/sys/class/tty/" + Files.name(of: device))
        else { return [] }
        let processes = ((try? Files.names(in: "/proc")) ?? []).compactMap { pid_t($0) }
        return processes.filter { $0 != getpid() }.sorted().compactMap { Holder($0, ifHolding: device) }
    }

    private init?(_ process: pid_t, ifHolding device: String) {
        let folder = "/proc/\(String(process))"
        var holdsDevice = false
        for descriptor in (try? Files.names(in: folder + "/fd")) ?? [] {
            // Read the link and do not follow it, because a file on a dead network mount would block.
            guard let path = Files.target(ofLink: "\(folder)/fd/\(descriptor)") else { continue }
            if path == device { holdsDevice = true }
            // A process with the controlling end of a pseudo-terminal is what plays the receiver, so it is no rival.
            if Files.name(of: path) == "ptmx", Self.terminal(in: "\(folder)/fdinfo/\(descriptor)") == device {
                return nil
            }
        }
        guard holdsDevice, let name = Files.attribute(folder + "/comm") else { return nil }
        self.init(process: process, name: name, unit: Self.unit(in: folder + "/cgroup"))
    }

    /// The pseudo-terminal that an open /dev/ptmx controls. Its fdinfo file has a line such as `tty-index: 3`.
    private static func terminal(in fdinfoPath: String) -> String? {
        let words = Files.attribute(fdinfoPath)?.words ?? []
        guard let key = words.firstIndex(of: "tty-index:"), key + 1 < words.count else { return nil }
        return "/dev/pts/" + words[key + 1]
    }

    /// The cgroup file of a system service has a line such as `0::/system.slice/gpsd.service`.
    private static func unit(in cgroupPath: String) -> String? {
        let words = Files.attribute(cgroupPath)?.words ?? []
        let line = words.first { $0.hasPrefix("0::/system.slice/") && $0.hasSuffix(".service") }
        return line.map(Files.name(of:))
    }
}
