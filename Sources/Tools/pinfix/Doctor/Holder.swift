import Glibc
import PinfixLinux
import PinfixText

/// A process that has a port open.
struct Holder: Equatable {
    enum Kind: Equatable { case login, gpsd, modemManager, pinfix, other }

    var process: pid_t
    var name: String
    /// The system service that it belongs to.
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

    /// Only root sees the files of other users' processes.
    static func all(of port: String) -> [Holder] {
        guard let device = Files.resolved(port) else { return [] }
        // Half the system has /dev/null open.
        guard device.hasPrefix("/dev/pts/") || Files.exists("/sys/class/tty/" + Files.name(of: device)) else {
            return []
        }
        return ((try? Files.names(in: "/proc")) ?? []).compactMap { pid_t($0) }.sorted().compactMap { process in
            let folder = "/proc/\(String(process))"
            // Not realpath, which would touch every open file, on a dead network mount too.
            let files: [(number: String, path: String)] = ((try? Files.names(in: folder + "/fd")) ?? [])
                .map { ($0, Files.target(ofLink: "\(folder)/fd/\($0)") ?? "") }
            guard process != getpid(), files.contains(where: { $0.path == device }) else { return nil }
            // Whoever feeds a pseudo-terminal keeps both of its ends open, and is the receiver rather than a rival.
            let feeds = files.contains { file in
                guard Files.name(of: file.path) == "ptmx" else { return false }
                let words = Files.attribute("\(folder)/fdinfo/\(file.number)")?.words ?? []
                return words.drop { $0 != "tty-index:" }.dropFirst().first.map { "/dev/pts/" + $0 } == device
            }
            guard !feeds, let name = Files.attribute(folder + "/comm") else { return nil }
            return Holder(process: process, name: name, unit: unit(of: folder))
        }
    }

    private static func unit(of folder: String) -> String? {
        let group = Files.attribute(folder + "/cgroup")?.words.first { $0.hasPrefix("0::/system.slice/") }
        return group.map(Files.name(of:)).flatMap { $0.hasSuffix(".service") ? $0 : nil }
    }

    /// What it does to the port, and how to make it let go.
    func finding(on port: String) -> Finding {
        let remedy: (words: String, commands: [String]) =
            switch kind {
            case .login:
                (
                    "Take the login console off the port. If it is not the header's, mask its serial-getty unit.",
                    ["sudo pinfix setup", "sudo reboot"]
                )
            case .gpsd:
                (
                    "Stop gpsd, and set USBAUTO=\"false\" in /etc/default/gpsd so that it stays away.",
                    ["sudo systemctl disable --now gpsd.socket gpsd.service"]
                )
            case .modemManager:
                (
                    "Switch ModemManager off. If you have a modem, give the receiver a udev rule with "
                        + "ENV{ID_MM_DEVICE_IGNORE}=\"1\" instead.",
                    ["sudo systemctl disable --now ModemManager.service"]
                )
            case .pinfix:
                ("If that is the service, name its socket with --socket, so that doctor can ask it. Else end it.", [])
            case .other:
                ("Stop it.", [unit.map { "sudo systemctl stop \($0.shellWord)" } ?? "sudo kill \(String(process))"])
            }
        return Finding(
            .port, .failed(.unavailable), "\(port) is held by \(title).", remedy: remedy.words, run: remedy.commands)
    }
}
