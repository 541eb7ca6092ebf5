import Geo
import PinfixCHTTP
import PinfixLinux

/// Serves HTTP from an event loop, with libmicrohttpd. No client can make it wait.
///
/// It lives as long as the process does, because the library holds a pointer to it.
package final class HTTPServer {
    private static let mostConnections: Int = 128
    /// What a browser names when it asks for the password.
    static let realm: String = "pinfix"
    /// A request must be whole this long after its connection was opened, or after the answer before it.
    private static let requestTime: Duration = .seconds(5)
    /// A client that takes none of its answer for this many seconds is dropped. A phone may need half of that to ask
    /// its user where a download is to go.
    private static let stallSeconds: UInt32 = 30
    /// The library's memory for one connection, in bytes. A request's line and headers must fit into it.
    private static let connectionMemory: Int = 12 << 10
    /// The bytes that the kernel holds for a slow client.
    private static let sendBufferSize: Int = 64 << 10

    private let listeners: [Descriptor]
    private var library: OpaquePointer?
    /// The open connections, by the number of the library's copy of their socket.
    private var connections: [CInt: Connection] = [:]
    private var arrivals: [Exchange] = []
    /// The time of the current turn, for the library's callbacks.
    private var now: Instant = .zero

    package init(listeners: [Descriptor]) throws(Failure) {
        self.listeners = listeners
        library = pinfix_http_start(
            Unmanaged.passRetained(self).toOpaque(),
            { context, handle, path, method, _, body, count, _ in
                guard let server = HTTPServer.from(context), let path, let method, let count else { return .NO }
                let isKept = server.connections[pinfix_http_socket(handle)]?.step(
                    handle, method: String(cString: method), path: String(cString: path), body: body,
                    count: count.pointee, arrived: { server.arrivals.append($0) })
                // Zero tells the library that the piece of the body has been taken.
                count.pointee = 0
                return isKept == true ? .YES : .NO
            },
            { context, handle, _, _ in
                guard let server = HTTPServer.from(context) else { return }
                server.connections[pinfix_http_socket(handle)]?.noteAnswered(at: server.now)
            },
            { context, handle, _, change in
                guard change == .CONNECTION_NOTIFY_CLOSED else { return }
                HTTPServer.from(context)?.connections.removeValue(forKey: pinfix_http_socket(handle))?.noteClosed()
            }, Self.connectionMemory, Self.stallSeconds)
        guard library != nil else {
            throw Failure(.inputOutput, "libmicrohttpd does not start.", remedy: "Check the limit on open files.")
        }
    }

    package var hasConnections: Bool { !connections.isEmpty }

    /// Drops the clients whose requests are overdue, and names what to wait for.
    package func watch(with poller: inout Poller, at now: Instant) {
        for connection in connections.values {
            guard let since = connection.waitingSince else { continue }
            if since + Self.requestTime <= now { connection.drop() } else { poller.wake(at: since + Self.requestTime) }
        }
        if connections.values.contains(where: { $0.needsRun }) { poller.wake(at: now) }
        for listener in listeners { poller.add(listener.number) }
        poller.add(pinfix_http_poll_descriptor(library))
        var milliseconds: UInt64 = 0
        if MHD_get_timeout(library, &milliseconds) == .YES { poller.wake(at: now + .milliseconds(milliseconds)) }
    }

    /// Reads and sends whatever can be, and returns the requests that have now arrived in full.
    package func advance(to now: Instant, poller: Poller) -> [Exchange] {
        self.now = now
        for listener in listeners where poller.isReady(listener.number) {
            if let socket = listener.accept() { add(socket) }
        }
        for connection in connections.values { connection.needsRun = false }
        MHD_run(library)
        defer { arrivals = [] }
        return arrivals
    }

    private func add(_ socket: Descriptor) {
        if connections.count >= Self.mostConnections {
            guard let loser = connectionToDrop else { return }
            loser.drop()
        }
        socket.sendPromptly(buffering: Self.sendBufferSize)
        // A phone that leaves the Wi-Fi closes nothing, and TCP would go on trying for a quarter of an hour.
        socket.giveUpOnPeer(after: .seconds(Self.stallSeconds))
        let number = pinfix_http_add_socket(library, socket.number)
        if number >= 0 { connections[number] = Connection(socket, at: now) }
    }

    /// The connection that makes room for a new one. Strangers go first, and of them the oldest connection of the host
    /// that has the most, so a flood pushes out only itself. A trusted connection goes only if it has no request.
    private var connectionToDrop: Connection? {
        let open = connections.values.filter { !$0.isDropped }
        let strangers = Dictionary(grouping: open.filter { !$0.isTrusted }) { $0.peer }
        let candidates = strangers.values.max { $0.count < $1.count } ?? open.filter { $0.waitingSince != nil }
        return candidates.min { $0.openedAt < $1.openedAt }
    }

    private static func from(_ context: UnsafeMutableRawPointer?) -> HTTPServer? {
        context.map { Unmanaged<HTTPServer>.fromOpaque($0).takeUnretainedValue() }
    }
}
