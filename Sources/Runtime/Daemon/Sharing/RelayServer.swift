import PinfixEngine
import PinfixLinux
import PinfixReceiver

/// Passes the receiver's bytes to `pinfix once`, `set-clock` and PinfixKit, which ask for them on the control socket.
struct RelayServer {
    private struct Client {
        let socket: Descriptor
        /// The state that this client was last sent.
        var state: RelayState?
    }

    private static let mostClients: Int = 32

    private var clients: [Client] = []

    var hasClients: Bool { !clients.isEmpty }

    mutating func add(_ socket: Descriptor) {
        if clients.count < Self.mostClients { clients.append(Client(socket: socket)) }
    }

    /// A client that has let the kernel's buffer fill up is not reading, and is dropped.
    mutating func send(_ frame: RelayFrame) {
        guard hasClients else { return }
        let bytes = frame.encoded
        clients.removeAll { !$0.socket.send(bytes) }
    }

    /// Sends the receiver's state to each client that does not have it yet.
    mutating func prepare(_ poller: inout Poller, engine: Engine) {
        guard hasClients else { return }
        let diagnosis = engine.source.isLive ? engine.diagnosis : .link("", .serviceReplays)
        let state = RelayState(link: engine.source.link, diagnosis: diagnosis, startedAt: engine.startedAt)
        clients.removeAll { $0.state != state && !$0.socket.send(RelayFrame.state(state).encoded) }
        for index in clients.indices {
            clients[index].state = state
            poller.add(clients[index].socket.number, reading: false)
        }
    }

    /// Nothing is read from a client, so it is ready only when it has hung up.
    mutating func advance(poller: Poller) {
        // A client with no state came during this turn, and what `poller` says of its socket is about its request.
        clients.removeAll { $0.state != nil && poller.isReady($0.socket.number) }
    }
}
