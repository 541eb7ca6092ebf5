import Geo
import Glibc
import PinfixLinux

/// Talks to systemd through its notify socket. If systemd did not start the service, it does nothing.
struct SystemdNotifier {
    private static let retryPause: Duration = .milliseconds(250)

    /// When the watchdog next needs a sign of life.
    private var pingDue: Instant?
    /// When to try again to say that the service is ready. systemd kills a service that never says so.
    private var readyDue: Instant?

    private let path: String?
    /// Half the watchdog's time limit, as systemd recommends. Nil if there is no watchdog.
    private let period: Duration?
    private let ping: [UInt8] = Array("WATCHDOG=1".utf8)
    private var connection: Descriptor?

    init(at now: Instant) {
        path = Environment["NOTIFY_SOCKET"]
        let isOurs = Environment["WATCHDOG_PID"].map { pid_t($0) == getpid() } ?? true
        let limit = Environment["WATCHDOG_USEC"].flatMap { Int($0) }
        period = limit.flatMap { isOurs && $0 > 0 ? .microseconds($0 / 2) : nil }
        pingDue = period.map { _ in now }
    }

    /// All services share the socket's queue, and it can be full during a boot. The message is then sent again later.
    mutating func notifyReady(at now: Instant) {
        let isQueueFull = path != nil && send(Array("READY=1".utf8)) == 0
        readyDue = isQueueFull ? now + Self.retryPause : nil
    }

    mutating func notify(_ message: @autoclosure () -> String) {
        if path != nil { send(Array(message().utf8)) }
    }

    mutating func prepare(_ poller: inout Poller, at now: Instant) {
        if let due = readyDue, due <= now { notifyReady(at: now) }
        if let due = pingDue, due <= now, let period {
            send(ping)
            pingDue = now + period
        }
        poller.wake(at: Instant.earliest(pingDue, readyDue))
    }

    /// Returns the bytes sent: 0 if the queue is full, and nil if nothing listens.
    @discardableResult
    private mutating func send(_ message: [UInt8]) -> Int? {
        if let count = try? connection?.writeSome(message[...]) { return count }
        // systemd makes a new socket when it is upgraded.
        connection = path.flatMap { try? Descriptor.connected(to: $0, datagrams: true) }
        return try? connection?.writeSome(message[...])
    }
}
