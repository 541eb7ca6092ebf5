import Geo
import Glibc
import PinfixControl
import PinfixEngine
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixRecords
import PinfixSettings

extension Command {
    static let status: Command = Command(
        "status", summary: "Show the service's state, its best fix and the satellites",
        details: """
            Prints a few lines on a terminal, and otherwise one record. If the service is not running, it shows the \
            last position of the journal, and the exit status is 69.

            While anyone watches, the service keeps the receiver open, so that an antenna can be aimed.
            """,
        options: [Option("watch", help: "Keep showing it: a sky plot on a terminal, else a record each second.")],
        settings: ["socket", "format", "output"]
    ) { arguments throws(Failure) in
        let settings = try Settings(arguments)
        var client: ControlClient
        do throws(Failure) {
            client = try ControlClient(arguments.has("watch") ? .watch : .status, socket: settings.socket)
        } catch {
            if error.status == .unavailable, let last = RestoredState(journal: settings.output).lastPosition {
                var status = Status(.notRunning, at: KernelClock().wall)
                status.position = last
                status.age = Age(of: last, at: KernelClock().moment)
                try show(status, in: settings.format)
            }
            throw error
        }
        if arguments.has("watch"), isForPeople(settings.format), Environment["TERM"] != "dumb" {
            try LiveView(client).run()
        } else if arguments.has("watch") {
            while true { try Console.print(try client.next().line(settings.format)) }
        } else {
            try show(try client.next(), in: settings.format)
        }
        return .done
    }
}

private func isForPeople(_ format: RecordFormat) -> Bool { format == .text && Descriptor.standardOutput.isTerminal }

/// A serial terminal does not know its size.
private func windowSize() -> (columns: Int, rows: Int) {
    Descriptor.standardOutput.terminalSize.flatMap { $0.columns > 0 && $0.rows > 0 ? $0 : nil } ?? (80, 24)
}

private func show(_ status: Status, in format: RecordFormat) throws(Failure) {
    guard isForPeople(format) else { return try Console.print(status.line(format)) }
    try Console.print(Summary(status: status).lines(columns: windowSize().columns).joined(separator: "\n"))
}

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
        let (columns, rows) = windowSize()
        let picture = Summary(status: status).picture(columns: columns, rows: rows)
        try Console.write(ArraySlice(screen.change(to: picture, columns: columns).utf8))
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
            throw Failure(.inputOutput, "The service has stopped answering.", remedy: "See 'systemctl status pinfix'.")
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

    private func wantsToQuit(_ keys: KeyInput) -> Bool {
        var typed = [UInt8](repeating: 0, count: 64)
        guard case .bytes(let count)? = try? keys.terminal.read(into: &typed) else { return true }
        return typed[..<count].contains { "qQ\u{4}".utf8.contains($0) }
    }
}
