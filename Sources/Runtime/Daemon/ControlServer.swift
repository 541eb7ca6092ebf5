import Geo
import Glibc
import PinfixControl
import PinfixJournal
import PinfixLinux
import PinfixText

/// Where the service's requests come from. Tests replace it.
protocol RequestServer: AnyObject {
    var hasWatchers: Bool { get }
    /// Takes over a client that has asked for `relay`.
    var onRelay: (Descriptor) -> Void { get set }

    /// Takes new clients and requests. `perform` acts on one, and returns the write that its answer must wait for.
    func advance(to now: Instant, poller: Poller, perform: (ControlRequest) -> JournalQueue.Ticket)
    /// Sends the answers that no longer wait for a write, and to watchers a status at each change and each second.
    func prepare(
        _ poller: inout Poller, at now: Instant, reported: JournalQueue.Ticket, hasChanged: Bool,
        status: (ControlRequest) -> Status)
}

/// The control socket. No client can make it wait or grow.
final class ControlServer: RequestServer {
    private struct Client {
        enum Stage {
            case sending([UInt8])
            case awaiting(ControlRequest, JournalQueue.Ticket)
            case watching
        }

        let descriptor: Descriptor
        var stage: Stage
        /// When a request must have come, an answer goes out whatever the disk does, or the next status is due.
        var deadline: Instant

        var isWatcher: Bool {
            switch stage {
            case .watching, .awaiting(.watch, _): true
            case .sending, .awaiting: false
            }
        }
    }

    private static let mostClients: Int = 32
    private static let requestTimeout: Duration = .seconds(5)
    /// Shorter than the time for which a client waits.
    private static let writeTimeout: Duration = .seconds(12)
    private static let watchPeriod: Duration = .seconds(1)

    let path: String
    var onRelay: (Descriptor) -> Void = { _ in }
    private let listener: Descriptor
    private let inode: UInt?
    private var clients: [Client] = []

    /// Fails as `unavailable` if another service answers at `path`.
    init(path: String) throws(Failure) {
        self.path = path
        if (try? Descriptor.connected(to: path)) != nil {
            throw Failure(
                .unavailable,
                "pinfix is already running on \(path.printable).", remedy: "Stop it, or give this one its own --socket."
            )
        }
        do throws(Errno) {
            // An abstract socket has no permissions, so anyone could use it.
            if path.hasPrefix("@") { throw Errno(EINVAL) }
            // Only what an earlier run left behind may be removed.
            if (try? Files.status(path))?.kind == .socket { try? Files.remove(path) }
            try? Files.makeFolder(Files.folder(of: path), mode: 0o755)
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

    var hasWatchers: Bool { clients.contains { $0.isWatcher } }

    func advance(to now: Instant, poller: Poller, perform: (ControlRequest) -> JournalQueue.Ticket) {
        for index in clients.indices.reversed() where poller.isReady(clients[index].descriptor.number) {
            if !read(&clients[index], at: now, perform: perform) { clients.remove(at: index) }
        }
        guard poller.isReady(listener.number), let descriptor = listener.accept() else { return }
        // The newcomer gets in, so that idle connections cannot lock everyone out.
        if clients.count >= Self.mostClients { clients.remove(at: clients.firstIndex { !$0.isWatcher } ?? 0) }
        clients.append(Client(descriptor: descriptor, stage: .sending([]), deadline: now + Self.requestTimeout))
    }

    func prepare(
        _ poller: inout Poller, at now: Instant, reported: JournalQueue.Ticket, hasChanged: Bool,
        status: (ControlRequest) -> Status
    ) {
        var broadcast: [UInt8]?
        for index in clients.indices.reversed() {
            let client = clients[index]
            let isDue = client.deadline <= now
            var stays = true
            switch client.stage {
            case .sending: stays = !isDue
            case .awaiting(let request, let ticket):
                guard isDue || ticket <= reported else { continue }
                stays = client.descriptor.send(status(request).frame) && request == .watch
                clients[index] = Client(
                    descriptor: client.descriptor, stage: .watching, deadline: now + Self.watchPeriod)
            case .watching:
                guard isDue || hasChanged else { continue }
                broadcast = broadcast ?? status(.status).frame
                // A client that has let the kernel's buffer fill is not reading.
                stays = client.descriptor.send(broadcast ?? [])
                clients[index].deadline = now + Self.watchPeriod
            }
            if !stays { clients.remove(at: index) }
        }
        poller.add(listener.number)
        for client in clients {
            if case .sending = client.stage {
                poller.add(client.descriptor.number)
            } else {
                poller.add(client.descriptor.number, reading: false)
            }
            poller.wake(at: client.deadline)
        }
    }

    /// Returns whether the client stays connected. Once it has made its request, only a hang-up makes it ready.
    private func read(_ client: inout Client, at now: Instant, perform: (ControlRequest) -> JournalQueue.Ticket)
        -> Bool
    {
        var buffer = [UInt8](repeating: 0, count: ControlRequest.lengthLimit)
        guard case .sending(var received) = client.stage, let outcome = try? client.descriptor.read(into: &buffer)
        else { return false }
        if case .bytes(let count) = outcome { received += buffer[..<count] }
        switch ControlRequest.read(received[...], hasEnded: outcome == .endOfFile) {
        case .incomplete: client.stage = .sending(received)
        case .request(.relay):
            onRelay(client.descriptor)
            return false
        case .request(let request):
            client.stage = .awaiting(request, perform(request))
            client.deadline = now + Self.writeTimeout
        case .invalid:
            let words = ControlRequest.allCases.map { $0.rawValue }.alternatives
            _ = client.descriptor.send(Array("{\"event\":\"error\",\"message\":\"Send \(words).\"}\n".utf8))
            return false
        }
        return true
    }
}
