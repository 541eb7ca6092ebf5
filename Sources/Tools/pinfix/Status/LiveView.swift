import Geo
import Glibc
import PinfixDaemon
import PinfixLinux

/// `pinfix status --watch` on a terminal. However it ends, the terminal is left as it was found.
final class LiveView: EventHandler {
    private static let longestSilence: Duration = .seconds(15)

    private var client: ControlClient
    private var status: Status
    private var keys: KeyInput?
    private var screen: Screen = Screen()
    private var deadline: Instant = KernelClock().now + longestSilence
    private var isOver: Bool = false

    init(_ client: ControlClient) throws(Failure) {
        self.client = client
        status = try self.client.next()
    }

    func run() throws(Failure) {
        let loop = try EventLoop(catching: [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGWINCH, SIGTSTP])
        open()
        defer { close() }
        try loop.run(self)
    }

    func prepare(_ poller: inout Poller, at now: Instant) throws(Failure) -> Bool {
        guard !isOver else { return false }
        try draw()
        poller.add(client.descriptor.number)
        poller.add(keys?.terminal.number)
        poller.wake(at: deadline)
        return true
    }

    func advance(to now: Instant, poller: Poller) throws(Failure) {
        if let keys, poller.isReady(keys.terminal.number), wantsToQuit(keys) {
            isOver = true
        } else if poller.isReady(client.descriptor.number) {
            status = try client.next()
            deadline = now + Self.longestSilence
        } else if deadline <= now {
            throw Failure(.inputOutput, "The service has stopped answering. See 'systemctl status pinfix'.")
        }
    }

    func handle(signal: CInt, at now: Instant) {
        switch signal {
        case SIGWINCH: screen = Screen()
        case SIGTSTP:
            close()
            raise(SIGSTOP)
            open()
        default: isOver = true
        }
    }

    private func open() {
        keys = KeyInput(.standardInput)
        screen = Screen()
        try? Descriptor.standardOutput.write(Screen.opening)
    }

    private func close() {
        try? Descriptor.standardOutput.write(Screen.closing)
        keys = nil
    }

    private func draw() throws(Failure) {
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
    var summary: Summary { Summary(self, style: Style { Environment[$0] }) }
}

extension Descriptor {
    /// A serial terminal does not know its size.
    var windowSize: (columns: Int, rows: Int) {
        terminalSize.flatMap { $0.columns > 0 && $0.rows > 0 ? $0 : nil } ?? (80, 24)
    }
}
