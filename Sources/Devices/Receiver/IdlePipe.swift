import Geo
import PinfixLinux

/// Keeps a pipe open and empty between searches. Closing it would kill its writer with SIGPIPE, and letting it fill
/// would block the writer.
struct IdlePipe {
    /// A pipe holds 64 KB, which is about two seconds of the fastest receiver.
    private static let period: Duration = .seconds(2)

    private(set) var port: Port?
    /// When the pipe is next emptied.
    private(set) var deadline: Instant = .zero
    private let path: String

    /// Returns nil unless `path` is a pipe. `port` is that pipe, if it is open already.
    init?(path: String, port: Port?) {
        guard Self.isPipe(path) else { return nil }
        self.path = path
        self.port = port
    }

    mutating func advance(to now: Instant) {
        guard deadline <= now else { return }
        deadline = now + Self.period
        let needsOpening = port?.isReplaced ?? true
        if needsOpening { port = Self.isPipe(path) ? try? Port(path: path, baud: 0) : nil }
        port?.discardQueued()
    }

    private static func isPipe(_ path: String) -> Bool { path == "-" || (try? Files.status(path))?.kind == .pipe }
}
