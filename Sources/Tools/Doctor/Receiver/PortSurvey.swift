import Geo
import Glibc
import PinfixBoards
import PinfixChecks
import PinfixLinux
import PinfixReceiver
import PinfixSetup
import PinfixText

/// Finds out what is wrong with a serial port without opening it, from /dev, /proc and the boot files.
struct PortSurvey {
    /// On a Raspberry Pi 5 this is the three-pin debug socket, and /dev/serial0 usually points to it.
    private static let debugSocket: String = "/dev/ttyAMA10"

    /// The port that `device` names, or else every port on which a receiver may be.
    let ports: [String]
    private let finder: PortFinder
    private let board: Board?
    private let boot: BootFiles?

    init(device: String?, board: Board?, boot: BootFiles?) {
        finder = PortFinder(headerUART: board?.uart)
        ports = device.map { [$0] } ?? finder.candidates
        self.board = board
        self.boot = boot
    }

    /// A reason not to open `port` at all. Opening sets the port's speed, which would disturb a program that uses it.
    func obstacle(on port: String) -> Finding? {
        if let holder = Holder.all(of: port).first(where: { $0.kind != .other && $0.kind != .pinfix }) {
            return holder.finding(on: port)
        }
        if finder.isConsole(port) { return console(on: port) }
        guard let uart = board?.uart, Files.resolved(port) == Self.debugSocket else { return nil }
        return Finding(
            .port, .failed(.unavailable), "\(port) is this board's debug socket, not the header's UART.",
            remedy: "Set 'device' to auto, or to \(uart).")
    }

    /// Warnings for a port that works now, but has a second reader or will carry the console after a reboot.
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
        } else if isHeader(port), boot?.regainsConsole == true {
            findings.append(
                Finding(
                    .port, .warning, "Debian's next kernel update will put a login console on this port.",
                    remedy: "Take the console out of /etc/default/raspi-firmware.", run: ["sudo pinfix setup"]))
        }
        return findings
    }

    /// The cause and remedy for a port that `listener` could not open, more exact than the diagnosis alone gives them.
    func finding(for diagnosis: Diagnosis, listener: Listener) -> Finding {
        switch diagnosis {
        case .noCandidates:
            return switchedOffUART ?? nothingFound(diagnosis)
        case .console(let port):
            return console(on: port)
        case .cannotOpen(let port, _) where diagnosis.trouble == .permission:
            let rights = Rights(port: port)
            return listener == .service ? rights.refusalOfService : rights.refusal(of: .current)
        case .cannotOpen(let port, _) where diagnosis.trouble == .noReceiver:
            guard isHeader(port) else { return Finding(.port, diagnosis.failure) }
            return switchedOffUART ?? misnamedHeader(port) ?? Finding(.port, diagnosis.failure)
        case .cannotOpen(let port, _), .locked(let port):
            return inUse(port)
        default:
            return Finding(.port, diagnosis.failure)
        }
    }

    private func isHeader(_ port: String) -> Bool {
        guard let board, let uart = board.uart else { return false }
        guard let device = Files.resolved(port) else {
            // The port does not exist, so only its name can be compared with the names that the header may have.
            return port == uart || board.consoles.contains { "/dev/" + $0 == port }
        }
        return device == finder.header.flatMap(Files.resolved)
    }

    private func console(on port: String) -> Finding {
        Finding(
            .port, .failed(.unavailable), "\(port) carries the system's serial console.",
            remedy: "Take the console off the port.", run: ["sudo pinfix setup", "sudo reboot"])
    }

    private func misnamedHeader(_ port: String) -> Finding? {
        guard let header = finder.header, !Files.exists(port) else { return nil }
        return Finding(
            .port, .failed(.unavailable), "There is no \(port). On this system the header's UART is \(header).",
            remedy: "Set 'device' to auto, or to \(header).")
    }

    private var switchedOffUART: Finding? {
        guard let board, let uart = board.uart, finder.header == nil else { return nil }
        let message = "The header's UART is switched off: there is no \(uart). No USB receiver is in use either."
        var finding = Finding(.port, .failed(.unavailable), message)
        if board.configLines.isEmpty {
            finding.remedy =
                board.notes.isEmpty ? "Enable it as the board's manual says." : board.notes.joined(separator: " ")
        } else if let boot, boot.missingLines.isEmpty {
            finding.remedy =
                "\(boot.configPath) already switches it on, so reboot. "
                + "If you have rebooted since, set 'device' to the port's real name."
            finding.commands = ["sudo reboot"]
        } else {
            let lines = board.configLines.joined(separator: " and ")
            finding.remedy = "Plug a USB receiver in, or have setup add \(lines) to config.txt."
            finding.commands = ["sudo pinfix setup", "sudo reboot"]
        }
        return finding
    }

    private func nothingFound(_ diagnosis: Diagnosis) -> Finding {
        var finding = Finding(.port, diagnosis.failure)
        let names = (try? Files.names(in: "/dev")) ?? []
        let usbPorts = names.filter { $0.hasPrefix("ttyUSB") || $0.hasPrefix("ttyACM") }.map { "/dev/" + $0 }
        if !usbPorts.isEmpty {
            finding.remedy =
                "No USB port looks like a receiver's. If the receiver is on \(usbPorts.alternatives), "
                + "name that port in 'device'."
        }
        return finding
    }

    private func inUse(_ port: String) -> Finding {
        if let holder = Holder.all(of: port).first { return holder.finding(on: port) }
        var finding = Finding(.port, .failed(.unavailable), "\(port) is in use by another program.")
        if geteuid() == 0 {
            finding.remedy = "No process here has it open. Look in any container, and for a lock file in /run/lock."
        } else {
            finding.remedy = "Run doctor with sudo to name the program. It is usually gpsd, ModemManager or a login."
            finding.commands = ["sudo pinfix doctor"]
        }
        return finding
    }
}
