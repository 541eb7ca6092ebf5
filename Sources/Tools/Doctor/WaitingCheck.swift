import Geo
import Glibc
import PinfixLinux

/// Runs an event loop for a check that waits. A signal ends the loop with an error instead of killing the process, so
/// that doctor still closes the port and puts the LEDs out.
final class WaitingCheck: EventHandler {
    private static let longestSleep: Duration = .milliseconds(250)

    private let onPrepare: (inout Poller, Instant) -> Bool
    private let onAdvance: (Instant, Poller) -> Void

    init(prepare: @escaping (inout Poller, Instant) -> Bool, advance: @escaping (Instant, Poller) -> Void) {
        onPrepare = prepare
        onAdvance = advance
    }

    /// Calls `prepare` and `advance` at least four times a second, until `prepare` returns false.
    func run() throws(Failure) { try EventLoop(catching: [SIGINT, SIGTERM, SIGHUP]).run(self) }

    func prepare(_ poller: inout Poller, at now: Instant) -> Bool {
        poller.wake(at: now + Self.longestSleep)
        return onPrepare(&poller, now)
    }

    func advance(to now: Instant, poller: Poller) { onAdvance(now, poller) }

    func handle(signal: CInt, at now: Instant) throws(Failure) {
        throw Failure(.noFix, "Interrupted before every check was made.")
    }
}
