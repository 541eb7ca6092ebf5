import Geo
import Glibc
import Linux

/// Talks to systemd through its notify socket. Started any other way, it does nothing.
struct Supervisor {
    /// When the watchdog next needs a sign of life.
    private(set) var deadline: Instant?

    private let path: String?
    private let period: Duration?
    private let ping: [UInt8] = Array("WATCHDOG=1".utf8)
    private var connection: Descriptor?

    init(at now: Instant) {
        path = Environment["NOTIFY_SOCKET"]
        let isOurs: Bool = Environment["WATCHDOG_PID"].map { pid_t($0) == getpid() } ?? true
        let limit: Int? = Environment["WATCHDOG_USEC"].flatMap { Int($0) }
        period = limit.flatMap { isOurs && $0 > 0 ? .microseconds($0 / 2) : nil }
        deadline = period.map { _ in now }
    }

    mutating func notify(_ message: @autoclosure () -> String) {
        if path != nil { send(Array(message().utf8)) }
    }

    mutating func advance(to now: Instant) {
        guard let due = deadline, due <= now, let period else { return }
        send(ping)
        deadline = now + period
    }

    private mutating func send(_ message: [UInt8]) {
        if (try? connection?.writeSome(message[...])) != nil { return }
        // systemd makes a new socket when it is upgraded.
        connection = path.flatMap { try? Descriptor.connected(to: $0, datagrams: true) }
        _ = try? connection?.writeSome(message[...])
    }
}
