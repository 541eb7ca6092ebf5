import Geo
import Glibc
import PinfixDaemon
import PinfixLinux

/// `pinfix status --watch` on a terminal. However it ends, the terminal is left as it was found.
struct LiveView {
    private static let longestSilence: Duration = .seconds(15)

    private var client: ControlClient
    private var status: Status
    private var keys: KeyInput?
    private var screen: Screen = Screen()

    init(_ client: ControlClient) throws(Failure) {
        self.client = client
        status = try self.client.next()
    }

    mutating func run() throws(Failure) {
        let signals = try? Signals([SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGWINCH, SIGTSTP])
        open()
        defer { close() }
        var poller = Poller()
        var deadline: Instant = .now + Self.longestSilence
        while true {
            try draw()
            poller.removeAll()
            for source in [client.descriptor, signals?.descriptor, keys?.terminal] { poller.add(source?.number) }
            poller.wait(timeout: deadline - .now)
            if let keys, poller.isReady(keys.terminal.number), wantsToQuit(keys) { return }
            if poller.isReady(client.descriptor.number) {
                status = try client.next()
                deadline = .now + Self.longestSilence
            } else if deadline <= .now {
                throw Failure(.inputOutput, "The service has stopped answering. See 'systemctl status pinfix'.")
            }
            switch signals?.next() {
            case nil: break
            case SIGWINCH?: screen = Screen()
            case SIGTSTP?:
                close()
                raise(SIGSTOP)
                open()
            default: return
            }
        }
    }

    private mutating func open() {
        keys = KeyInput(.standardInput)
        screen = Screen()
        try? Descriptor.standardOutput.write(Screen.opening)
    }

    private mutating func close() {
        try? Descriptor.standardOutput.write(Screen.closing)
        keys = nil
    }

    private mutating func draw() throws(Failure) {
        let (columns, rows): (Int, Int) = Descriptor.standardOutput.windowSize
        let picture = status.summary.picture(columns: columns, rows: rows)
        try Console.write(ArraySlice(screen.change(to: picture, columns: columns).utf8))
    }

    private func wantsToQuit(_ keys: KeyInput) -> Bool {
        var typed = [UInt8](repeating: 0, count: 64)
        guard case .bytes(let count)? = try? keys.terminal.read(into: &typed) else { return true }
        return typed[..<count].contains { "qQ\u{4}".utf8.contains($0) }
    }
}

extension Status {
    var summary: Summary { Summary(record, satellites: satellites, style: Style { Environment[$0] }) }
}

extension Descriptor {
    /// A serial terminal does not know its size.
    var windowSize: (columns: Int, rows: Int) {
        terminalSize.flatMap { $0.columns > 0 && $0.rows > 0 ? $0 : nil } ?? (80, 24)
    }
}
