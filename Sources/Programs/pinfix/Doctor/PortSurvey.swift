import Geo
import Glibc
import PinfixBoards
import PinfixLinux
import PinfixReceiver
import PinfixSetup
import PinfixText

/// What can be learnt of the ports without opening one.
struct PortSurvey {
    let finder: PortFinder
    let ports: [String]
    private let board: Board?
    private let boot: BootFiles?

    init(device: String?, board: Board?, boot: BootFiles?) {
        finder = PortFinder(headerUART: board?.uart)
        ports = device.map { [$0] } ?? finder.candidates
        self.board = board
        self.boot = boot
    }

    /// Why `port` is no use even if it opens. Setting its speed would upset whoever has it.
    func obstacle(on port: String) -> Finding? {
        if let holder = Holder.all(of: port).first(where: { $0.kind != .other && $0.kind != .pinfix }) {
            return holder.finding(on: port)
        }
        if finder.isConsole(port) { return finding(for: .console(port), isService: false) }
        guard let uart = board?.uart, Files.resolved(port) == "/dev/ttyAMA10" else { return nil }
        return Finding(
            .port, .failed(.unavailable), "\(port) is this board's debug socket, not the header's UART.",
            remedy: "Set 'device' to auto, or to \(uart).")
    }

    /// What may yet spoil a port that works.
    func warnings(on port: String) -> [Finding] {
        var findings = Holder.all(of: port).filter { $0.kind == .other }.map { holder in
            var finding = holder.finding(on: port).asWarning
            finding.message = "\(holder.title) has \(port) open too, and may take some of its data."
            return finding
        }
        if isHeader(port), let boot, let word = boot.consoleWords.first {
            findings.append(
                Finding(
                    .port, .warning, "\(boot.commandLinePath) has \(word), which claims this port at the next boot.",
                    remedy: "Take the console off the port.", run: ["sudo pinfix setup"]))
        }
        return findings
    }

    /// The exact cause and remedy, for a port that cannot be opened.
    func finding(for diagnosis: Diagnosis, isService: Bool) -> Finding {
        switch diagnosis {
        case .noCandidates: return switchedOff ?? nothingFound(diagnosis)
        case .console(let port):
            return Finding(
                .port, .failed(.unavailable), "\(port) carries the system's serial console.",
                remedy: "Take the console off the port.", run: ["sudo pinfix setup", "sudo reboot"])
        case .cannotOpen(let port, _) where diagnosis.trouble == .permission:
            return (isService ? Rights(ofServiceTo: port) : Rights(port: port)).refusal
        case .cannotOpen(let port, _) where diagnosis.trouble == .noReceiver:
            return (isHeader(port) ? switchedOff ?? misnamed(port) : nil) ?? Finding(.port, diagnosis.failure)
        case .cannotOpen(let port, _), .locked(let port): return inUse(port)
        default: return Finding(.port, diagnosis.failure)
        }
    }

    private func isHeader(_ port: String) -> Bool {
        guard let uart = board?.uart else { return false }
        let names = board?.consoles.map { "/dev/" + $0 } ?? []
        guard let device = Files.resolved(port) else { return port == uart || names.contains(port) }
        return device == finder.header.flatMap(Files.resolved)
    }

    private func misnamed(_ port: String) -> Finding? {
        guard let header = finder.header, !Files.exists(port) else { return nil }
        return Finding(
            .port, .failed(.unavailable), "There is no \(port). On this system the header's UART is \(header).",
            remedy: "Set 'device' to auto, or to \(header).")
    }

    private var switchedOff: Finding? {
        guard let board, let uart = board.uart, finder.header == nil else { return nil }
        let message = "The header's UART is switched off: there is no \(uart). No USB receiver is in use either."
        var finding = Finding(.port, .failed(.unavailable), message)
        if board.configLines.isEmpty {
            finding.remedy =
                board.notes.isEmpty ? "Enable it as the board's manual says." : board.notes.joined(separator: " ")
        } else if let boot, boot.missingLines.isEmpty {
            finding.remedy = "\(boot.configPath) switches it on, so reboot. If you have, set 'device' to its real name."
            finding.commands = ["sudo reboot"]
        } else {
            let lines = board.configLines.joined(separator: " and ")
            finding.remedy = "Plug a USB receiver in, or add \(lines) to config.txt:"
            finding.commands = ["sudo pinfix setup", "sudo reboot"]
        }
        return finding
    }

    private func nothingFound(_ diagnosis: Diagnosis) -> Finding {
        var finding = Finding(.port, diagnosis.failure)
        let others = ((try? Files.names(in: "/dev")) ?? [])
            .filter { $0.hasPrefix("ttyUSB") || $0.hasPrefix("ttyACM") }.map { "/dev/" + $0 }
        if !others.isEmpty {
            finding.remedy = "No USB port looks like a receiver's. If \(others.alternatives) is, name it in 'device'."
        }
        return finding
    }

    private func inUse(_ port: String) -> Finding {
        if let holder = Holder.all(of: port).first { return holder.finding(on: port) }
        let isRoot = geteuid() == 0
        let remedy =
            isRoot
            ? "No process here has it open. Look in any container, and for a lock file in /run/lock."
            : "Find out which. It is usually gpsd, ModemManager or a login console."
        return Finding(
            .port, .failed(.unavailable), "\(port) is in use by another program.", remedy: remedy,
            run: isRoot ? [] : ["sudo pinfix doctor"])
    }
}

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
        func held(_ remedy: String, run commands: String...) -> Finding {
            Finding(.port, .failed(.unavailable), "\(port) is held by \(title).", remedy: remedy, run: commands)
        }
        return switch kind {
        case .login:
            held(
                "Take the login console off the port. If it is not the header's, mask its serial-getty unit.",
                run: "sudo pinfix setup", "sudo reboot")
        case .gpsd:
            held(
                "Stop gpsd, and set USBAUTO=\"false\" in /etc/default/gpsd so that it stays away.",
                run: "sudo systemctl disable --now gpsd.socket gpsd.service")
        case .modemManager:
            held(
                "Switch ModemManager off. If you have a modem, give the receiver a udev rule with "
                    + "ENV{ID_MM_DEVICE_IGNORE}=\"1\" instead.",
                run: "sudo systemctl disable --now ModemManager.service")
        case .pinfix:
            held("If that is the service, name its socket with --socket, so that doctor can ask it. Else end it.")
        case .other:
            held("Stop it.", run: unit.map { "sudo systemctl stop \($0.shellWord)" } ?? "sudo kill \(String(process))")
        }
    }
}
