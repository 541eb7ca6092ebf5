import Geo
import Glibc
import PinfixControl
import PinfixLinux
import PinfixText

/// Shows `pinfix status --watch` on a terminal until the user quits. It always restores the terminal when it ends.
package final class LiveView: EventHandler {
    /// A watched service sends its status each second. After this long without one, the view gives up.
    private static let longestSilence: Duration = .seconds(15)
    /// q, Q and Ctrl-D.
    private static let quitKeys: String = "qQ\u{4}"

    private let units: Units
    private var client: ControlClient
    private var status: Status
    private var keys: KeyInput?
    private var screen: Screen = Screen()
    private var deadline: Instant = KernelClock().now + longestSilence
    private var isOver: Bool = false

    /// `client` must have made the request `watch`.
    package init(_ client: ControlClient, units: Units) throws(Failure) {
        self.units = units
        self.client = client
        status = try self.client.next()
    }

    package func run() throws(Failure) {
        let loop = try EventLoop(catching: [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGWINCH, SIGTSTP])
        takeTerminal()
        defer { restoreTerminal() }
        try loop.run(self)
    }

    package func prepare(_ poller: inout Poller, at now: Instant) throws(Failure) -> Bool {
        guard !isOver else { return false }
        let window = WindowSize.current
        let picture = Summary(status: status, units: units).picture(columns: window.columns, rows: window.rows)
        try Console.write(ArraySlice(screen.change(to: picture, columns: window.columns).utf8))
        poller.add(client.descriptor.number)
        poller.add(keys?.terminal.number)
        poller.wake(at: deadline)
        return true
    }

    package func advance(to now: Instant, poller: Poller) throws(Failure) {
        if let keys, poller.isReady(keys.terminal.number), wantsToQuit(keys) {
            isOver = true
        } else if poller.isReady(client.descriptor.number) {
            status = try client.next()
            deadline = now + Self.longestSilence
        } else if deadline <= now {
            throw Failure(.inputOutput, "The service has stopped answering.", remedy: "See 'systemctl status pinfix'.")
        }
    }

    package func handle(signal: CInt, at now: Instant) {
        switch signal {
        case SIGWINCH:
            // A resized terminal may have moved its text, so the next picture is drawn in full.
            screen = Screen()
        case SIGTSTP:
            // On Ctrl-Z, the shell gets a normal terminal. `raise` returns when the user resumes the view.
            restoreTerminal()
            raise(SIGSTOP)
            takeTerminal()
        default:
            isOver = true
        }
    }

    private func takeTerminal() {
        keys = KeyInput(.standardInput)
        screen = Screen()
        try? Descriptor.standardOutput.write(Screen.opening)
    }

    private func restoreTerminal() {
        try? Descriptor.standardOutput.write(Screen.closing)
        keys = nil
    }

    /// Reads what was typed. A terminal that has hung up counts as a request to quit.
    private func wantsToQuit(_ keys: KeyInput) -> Bool {
        var typed = [UInt8](repeating: 0, count: 64)
        guard case .bytes(let count)? = try? keys.terminal.read(into: &typed) else { return true }
        return typed[..<count].contains { Self.quitKeys.utf8.contains($0) }
    }
}
