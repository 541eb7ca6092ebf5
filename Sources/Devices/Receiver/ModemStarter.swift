import Geo
import PinfixLinux

/// Sends the commands that wake a modem's receiver, and again for as long as no NMEA comes.
///
/// The answers are not read: a modem that is already running answers with an error.
struct ModemStarter {
    /// A modem takes one command at a time.
    private static let gap: Duration = .milliseconds(500)
    /// Some take this long to start, and refuse the later commands until then.
    private static let patience: Duration = .seconds(10)
    private static let usualBaud: Int = 115_200

    /// Nil while the receiver talks and nothing is left to send.
    private(set) var deadline: Instant?
    private let settings: ReceiverSettings
    /// The next command. One past the last, the modem has its moment to take that.
    private var index: Int = 0
    /// `start-port`, which is held only while commands are sent.
    private var commandPort: Port?
    private var fault: Diagnosis?

    /// Nil if there is nothing to send.
    init?(_ settings: ReceiverSettings, at now: Instant) {
        guard !settings.startCommands.isEmpty else { return nil }
        self.settings = settings
        deadline = now
    }

    /// While it is true, the port must keep its speed.
    var isSending: Bool { index <= settings.startCommands.count }

    /// A modem that has not started is silent, or sends only its answers.
    func explain(_ diagnosis: Diagnosis) -> Diagnosis {
        switch diagnosis {
        case .silent(let path), .noise(let path, _): fault ?? .link(path, .notStarted)
        default: diagnosis
        }
    }

    /// The port's speed has changed, so the commands may not have been understood.
    mutating func restart(at now: Instant) {
        index = 0
        deadline = now
    }

    /// `ports` are those that NMEA is awaited on.
    mutating func advance(to now: Instant, isTalking: Bool, ports: some Sequence<Port>) {
        let commands = settings.startCommands
        if index > commands.count { deadline = isTalking ? nil : deadline ?? now }
        guard let due = deadline, due <= now else { return }
        if index > commands.count { index = 0 }
        var targets = Array(ports)
        if let path = settings.startPort, !targets.contains(where: { $0.target == Files.resolved(path) }) {
            if index == 0 { openCommandPort(path) }
            targets = commandPort.map { [$0] } ?? []
        }
        if index < commands.count {
            // AT commands end in CR alone, and NMEA's in CR LF.
            let line = Array((commands[index] + (commands[index].hasPrefix("$") ? "\r\n" : "\r")).utf8)
            for port in targets { port.send(line) }
        } else {
            commandPort = nil
        }
        deadline = now + (index < commands.count ? Self.gap : Self.patience)
        index += 1
    }

    private mutating func openCommandPort(_ path: String) {
        do throws(Diagnosis) {
            commandPort = try Port(path: path, baud: settings.baud ?? Self.usualBaud)
            fault = nil
        } catch {
            let faults: [ReceiverTrouble: LinkFault] = [.busy: .startPortBusy, .permission: .startPortForbidden]
            fault = .link(path, faults[error.trouble] ?? .startPortMissing)
        }
    }
}
