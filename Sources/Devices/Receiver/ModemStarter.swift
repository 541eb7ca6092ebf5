import Geo
import PinfixLinux

/// Sends the commands that start a modem's receiver, and repeats them for as long as no NMEA comes.
///
/// The answers are not read. They would prove nothing, since a modem that is already running answers with an error.
struct ModemStarter {
    /// The time between two commands, because a modem handles only one at a time.
    private static let gap: Duration = .milliseconds(500)
    /// The time before the commands are repeated. Some modems take this long to start, and refuse commands meanwhile.
    private static let repeatPause: Duration = .seconds(10)
    private static let usualBaud: Int = 115_200

    /// When the next step is due. It is nil while the receiver talks and no command is left to send.
    private(set) var deadline: Instant?
    private let settings: ReceiverSettings
    /// The next step. Each command is one step, and a final step closes `commandPort` once the last has had its `gap`.
    private var index: Int = 0
    /// The port named by `start-port`. It is open only while commands are being sent.
    private var commandPort: Port?
    /// Why `start-port` could not be opened.
    private var fault: Diagnosis?

    /// Returns nil if the settings have no `start-command`.
    init?(_ settings: ReceiverSettings, at now: Instant) {
        guard !settings.startCommands.isEmpty else { return nil }
        self.settings = settings
        deadline = now
    }

    /// Whether commands are being sent. The port's speed must not change meanwhile.
    var isSending: Bool { index <= settings.startCommands.count }

    /// Blames the start commands for silence or noise, because a modem that has not started sends at most its answers.
    func explain(_ diagnosis: Diagnosis) -> Diagnosis {
        switch diagnosis {
        case .silent(let path), .noise(let path, _): fault ?? .link(path, .notStarted)
        default: diagnosis
        }
    }

    /// Sends the commands again from the first. Call it when the port's speed changes: the old speed may have been
    /// wrong.
    mutating func restart(at now: Instant) {
        index = 0
        deadline = now
    }

    /// Takes the next step if it is due. `ports` are the ports on which NMEA is expected.
    mutating func advance(to now: Instant, isTalking: Bool, ports: some Sequence<Port>) {
        if !isSending {
            deadline = isTalking ? nil : (deadline ?? now)
        }
        guard let due = deadline, due <= now else { return }
        if !isSending { index = 0 }
        if index < settings.startCommands.count {
            send(settings.startCommands[index], ports: Array(ports))
            deadline = now + Self.gap
        } else {
            commandPort = nil
            deadline = now + Self.repeatPause
        }
        index += 1
    }

    /// Sends to `start-port` if that is a separate port, and otherwise to all of `ports`.
    private mutating func send(_ command: String, ports: [Port]) {
        // An NMEA sentence ends in CR LF, and an AT command in CR alone.
        let lineEnd = command.hasPrefix("$") ? "\r\n" : "\r"
        let line = Array((command + lineEnd).utf8)
        if let path = settings.startPort, !ports.contains(where: { $0.target == Files.resolved(path) }) {
            if index == 0 { openCommandPort(path) }
            commandPort?.send(line)
        } else {
            for port in ports { port.send(line) }
        }
    }

    private mutating func openCommandPort(_ path: String) {
        do throws(Diagnosis) {
            commandPort = try Port(path: path, baud: settings.baud ?? Self.usualBaud)
            fault = nil
        } catch {
            switch error.trouble {
            case .busy: fault = .link(path, .startPortBusy)
            case .permission: fault = .link(path, .startPortForbidden)
            default: fault = .link(path, .startPortMissing)
            }
        }
    }
}
