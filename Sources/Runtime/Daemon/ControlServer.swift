import Geo
import Glibc
import PinfixControl
import PinfixLinux
import PinfixText
import PinfixTextFile

/// Where the service's requests come from. Tests replace it.
protocol RequestServer: AnyObject {
    /// Whether any client has asked for `watch`, even if it has had no answer yet.
    var hasWatchers: Bool { get }
    /// The clients that have had their first answer to `watch`, and wait for more.
    var watchers: [any Requester] { get }

    func watch(with poller: inout Poller, at now: Instant)
    /// Accepts new clients, and returns the requests that have now arrived in full.
    func advance(to now: Instant, poller: Poller) -> [(request: ControlRequest, client: any Requester)]
}

/// A client that has made its request.
protocol Requester: AnyObject {
    var isConnected: Bool { get }

    /// Sends the lines of an answer. The client is then let go, unless it is a watcher.
    func send(_ lines: [UInt8])
    /// Gives the connection to the caller, which is to serve it from now on.
    func handOver() -> Descriptor?
}

/// The control socket. No client can make the service wait, or make it use more than a bounded amount of memory.
final class ControlServer: RequestServer {
    private static let mostClients: Int = 32
    private static let requestTimeout: Duration = .seconds(5)

    let path: String
    private let listener: Descriptor
    private let inode: UInt?
    private var clients: [Connection] = []

    /// Fails as `unavailable` if another service answers at `path`.
    init(path: String) throws(Failure) {
        self.path = path
        if (try? Descriptor.connected(to: path)) != nil {
            throw Failure(
                .unavailable, "pinfix is already running on \(path.printable).",
                remedy: "Stop it, or give this one its own --socket.")
        }
        do { listener = try Self.listen(at: path) } catch {
            throw Failure(
                .inputOutput,
                "Cannot listen on \(path.printable): \(error.reason). 'pinfix start', 'stop' and 'status' will not work.",
                remedy: "Name a short path that you may write to with --socket.")
        }
        if let group = Account.dialout?.number { _ = chown(path, uid_t.max, group) }
        inode = try? Files.status(path).inode
    }

    /// Removes the socket, unless a later service has already put its own at the same path.
    deinit {
        if (try? Files.status(path))?.inode == inode { try? Files.remove(path) }
    }

    var hasWatchers: Bool { clients.contains { $0.isWatcher } }

    var watchers: [any Requester] { clients.filter { $0.isAwaitingBroadcast } }

    func watch(with poller: inout Poller, at now: Instant) {
        poller.add(listener.number)
        for client in clients { client.watch(with: &poller, at: now) }
        clients.removeAll { !$0.isConnected }
    }

    func advance(to now: Instant, poller: Poller) -> [(request: ControlRequest, client: any Requester)] {
        var requests: [(request: ControlRequest, client: any Requester)] = []
        for client in clients {
            if let request = client.advance(poller: poller) { requests.append((request, client)) }
        }
        clients.removeAll { !$0.isConnected }
        if poller.isReady(listener.number), let socket = listener.accept() {
            // The oldest client makes room for the newcomer, so that idle connections cannot lock everyone out.
            if clients.count >= Self.mostClients {
                clients.remove(at: clients.firstIndex { !$0.isWatcher } ?? 0).close()
            }
            clients.append(Connection(socket, requestDue: now + Self.requestTimeout))
        }
        return requests
    }

    private static func listen(at path: String) throws(Errno) -> Descriptor {
        // An abstract socket has no permissions, so anyone could use it.
        if path.hasPrefix("@") { throw Errno(EINVAL) }
        do throws(Failure) {
            // A socket that nothing answers on was left by an earlier run. Any other file is not ours to remove.
            if (try? Files.status(path))?.kind == .socket { try Files.remove(path) }
            try Files.makeFolder(Files.folder(of: path), mode: 0o755)
        } catch {
            throw error.errno ?? Errno(EIO)
        }
        return try Descriptor.listening(at: path, permissions: 0o660)
    }
}

/// One client of the control socket.
private final class Connection: Requester {
    private enum Stage {
        /// The request is still arriving, and must be whole by the deadline.
        case receiving(deadline: Instant)
        case awaitingAnswer(isWatcher: Bool)
        case watching
        /// The answer is longer than the kernel's buffer, and `rest` has yet to be sent. The client must take some of
        /// it by the deadline, which `watch` sets.
        case sending(rest: ArraySlice<UInt8>, deadline: Instant? = nil)
    }

    private static let sendTimeout: Duration = .seconds(15)

    /// Nil once the client has gone or has been let go.
    private var socket: Descriptor?
    private var stage: Stage
    private var lines: LineSplitter = LineSplitter(limit: ControlRequest.lengthLimit)
    private var receivedCount: Int = 0

    init(_ socket: Descriptor, requestDue: Instant) {
        self.socket = socket
        stage = .receiving(deadline: requestDue)
    }

    var isConnected: Bool { socket != nil }

    var isWatcher: Bool {
        if case .awaitingAnswer(isWatcher: true) = stage { isConnected } else { isAwaitingBroadcast }
    }

    var isAwaitingBroadcast: Bool {
        if case .watching = stage { isConnected } else { false }
    }

    func close() { socket = nil }

    func handOver() -> Descriptor? { socket.take() }

    func send(_ lines: [UInt8]) {
        guard isWatcher else { return sendAndClose(lines[...]) }
        // A watcher that has let the kernel's buffer fill up is not reading, and is let go too.
        let isSent = socket?.send(lines) == true
        if isSent { stage = .watching } else { close() }
    }

    private func sendAndClose(_ bytes: ArraySlice<UInt8>) {
        guard let count = try? socket?.sendSome(bytes), count < bytes.count else { return close() }
        stage = .sending(rest: bytes.dropFirst(count))
    }

    func watch(with poller: inout Poller, at now: Instant) {
        if case .sending(let rest, let knownDeadline) = stage {
            let deadline = knownDeadline ?? now + Self.sendTimeout
            guard now < deadline else { return close() }
            stage = .sending(rest: rest, deadline: deadline)
            poller.add(socket?.number, reading: false, writing: true)
            return poller.wake(at: deadline)
        }
        guard case .receiving(let deadline) = stage else {
            // Nothing more is read after the request, so only a hang-up wakes the loop.
            return poller.add(socket?.number, reading: false)
        }
        guard now < deadline else { return close() }
        poller.add(socket?.number)
        poller.wake(at: deadline)
    }

    /// Returns the request once it has arrived in full. One that cannot be understood is refused here.
    func advance(poller: Poller) -> ControlRequest? {
        guard let socket, poller.isReady(socket.number) else { return nil }
        guard case .receiving = stage else {
            if case .sending(let rest, _) = stage { sendAndClose(rest) } else { close() }
            return nil
        }
        do throws(Failure) {
            guard let line = try receiveLine(from: socket) else { return nil }
            let request = try ControlRequest(parsing: line)
            stage = .awaitingAnswer(isWatcher: request == .watch)
            return request
        } catch {
            send(Answer.line(refusingWith: error, at: KernelClock().wall))
            return nil
        }
    }

    /// Returns nil until the first line is whole. A client may also end the line by closing its side.
    private func receiveLine(from socket: Descriptor) throws(Failure) -> ArraySlice<UInt8>? {
        var buffer = [UInt8](repeating: 0, count: 1024)
        switch try? socket.read(into: &buffer) {
        case .wouldBlock?: return nil
        case .endOfFile?, nil:
            lines.finish()
            return lines.next()?.bytes ?? []
        case .bytes(let count)?:
            receivedCount += count
            guard receivedCount <= ControlRequest.lengthLimit else {
                let limit = String(ControlRequest.lengthLimit)
                throw Failure(.usage, "A request has at most \(limit) bytes.", remedy: "Shorten it.")
            }
            lines.add(buffer[..<count])
            return lines.next()?.bytes
        }
    }
}
