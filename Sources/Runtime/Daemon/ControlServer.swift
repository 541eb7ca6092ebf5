import Geo
import Glibc
import PinfixLinux
import PinfixText

/// The control socket. No client can make it wait or grow.
final class ControlServer {
    private final class Client {
        let descriptor: Descriptor
        var received: [UInt8] = []
        /// When it must have made its request. Nil for a watcher.
        var deadline: Instant?

        init(_ descriptor: Descriptor, deadline: Instant) {
            self.descriptor = descriptor
            self.deadline = deadline
        }
    }

    private static let mostClients: Int = 32
    private static let patience: Duration = .seconds(5)
    private static let watchPeriod: Duration = .seconds(1)

    let path: String
    private let listener: Descriptor
    private let inode: UInt?
    private var clients: [Client] = []
    private var nextBroadcast: Instant?

    /// Fails as `unavailable` if another service answers at `path`.
    init(path: String) throws(Failure) {
        self.path = path
        if (try? Descriptor.connected(to: path)) != nil {
            throw Failure(
                .unavailable,
                "pinfix is already running on \(path.printable). Stop it, or give this one its own --socket.")
        }
        do throws(Errno) {
            // An abstract socket has no permissions, so anyone could use it.
            if path.hasPrefix("@") { throw Errno(EINVAL) }
            // Only what an earlier run left behind may be removed.
            if (try? Files.status(path))?.kind == .socket { try Files.remove(path) }
            try Files.makeFolder(Files.folder(of: path), mode: 0o755)
            listener = try Descriptor.listening(at: path, permissions: 0o660)
        } catch {
            throw Failure(
                .inputOutput,
                "Cannot listen on \(path.printable): \(error.reason). 'pinfix start', 'stop' and 'status' will not "
                    + "work. Name a short path that you may write to with --socket.")
        }
        if let group = Account.dialout?.number { _ = chown(path, uid_t.max, group) }
        inode = try? Files.status(path).inode
    }

    deinit { if (try? Files.status(path))?.inode == inode { try? Files.remove(path) } }

    var hasWatchers: Bool { clients.contains { $0.deadline == nil } }

    var deadline: Instant? { clients.reduce(hasWatchers ? nextBroadcast : nil) { Instant.earliest($0, $1.deadline) } }

    func watch(with poller: inout Poller) {
        poller.add(listener.number)
        for client in clients { poller.add(client.descriptor.number, reading: client.deadline != nil) }
    }

    /// Takes new clients and requests. `answer` acts on a request and returns the status after it.
    func advance(to now: Instant, poller: Poller, answer: (ControlRequest) -> Status) {
        for index in clients.indices.reversed() {
            let client = clients[index]
            let isLate = client.deadline.map { $0 <= now } ?? false
            let stays = poller.isReady(client.descriptor.number) ? serve(client, answer: answer) : !isLate
            if !stays { clients.remove(at: index) }
        }
        guard poller.isReady(listener.number), let descriptor = listener.accept() else { return }
        // The newcomer gets in, so that idle connections cannot lock everyone out.
        if clients.count >= Self.mostClients { clients.remove(at: clients.firstIndex { $0.deadline != nil } ?? 0) }
        clients.append(Client(descriptor, deadline: now + Self.patience))
    }

    /// Sends watchers the status, if it has changed or a second has passed.
    func broadcast(at now: Instant, hasChanged: Bool, status: () -> Status) {
        guard hasWatchers else {
            nextBroadcast = nil
            return
        }
        if let nextBroadcast, hasChanged || nextBroadcast <= now {
            let frame = status().frame
            clients.removeAll { $0.deadline == nil && !Self.send(frame, to: $0) }
        } else if nextBroadcast != nil {
            return
        }
        nextBroadcast = now + Self.watchPeriod
    }

    /// Returns whether the client stays connected.
    private func serve(_ client: Client, answer: (ControlRequest) -> Status) -> Bool {
        var buffer = [UInt8](repeating: 0, count: ControlRequest.lengthLimit)
        guard client.deadline != nil, let outcome = try? client.descriptor.read(into: &buffer) else { return false }
        if case .bytes(let count) = outcome { client.received += buffer[..<count] }
        switch ControlRequest.read(client.received[...], hasEnded: outcome == .endOfFile) {
        case .incomplete: return true
        case .invalid:
            let words = ControlRequest.allCases.map { $0.rawValue }.alternatives
            _ = Self.send(Array("{\"event\":\"error\",\"message\":\"Send \(words).\"}\n".utf8), to: client)
            return false
        case .request(let request):
            client.deadline = nil
            return Self.send(answer(request).frame, to: client) && request == .watch
        }
    }

    /// A client that has let the kernel's buffer fill is not reading.
    private static func send(_ frame: [UInt8], to client: Client) -> Bool {
        (try? client.descriptor.writeSome(frame[...])) == frame.count
    }
}
