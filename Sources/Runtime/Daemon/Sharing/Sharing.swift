import Geo
import PinfixControl
import PinfixEngine
import PinfixLinux
import PinfixLocation
import PinfixReceiver
import PinfixSettings

/// Everyone beside the journal who uses the service's receiver: gpsd's clients, chrony, and other pinfix programs.
final class Sharing {
    /// What people should hear of, in the journal.
    var onWarning: (Problem) -> Void = { _ in }

    private let engine: Engine
    private let gpsd: GpsdServer
    private var chrony: ChronyFeed?
    private var relay: RelayServer = RelayServer()

    /// `sockets` are those that systemd listens on for gpsd's clients.
    init(engine: Engine, sockets: [Descriptor]) {
        self.engine = engine
        gpsd = GpsdServer(engine: engine, passed: sockets)
    }

    var needsReceiver: Bool { gpsd.hasWatchers || chrony != nil || relay.hasClients }

    /// Clients that are connected stay so.
    func apply(_ settings: Settings) {
        if chrony?.path != settings.chronySocket { chrony = settings.chronySocket.map(ChronyFeed.init) }
        for problem in gpsd.apply(settings) { onWarning(problem) }
    }

    func add(relayClient: Descriptor) { relay.add(relayClient) }

    /// With nobody to share with, the receiver is read as seldom as a search allows.
    func connect() {
        guard needsReceiver != (engine.onTraffic != nil) else { return }
        engine.onTraffic = needsReceiver ? { [unowned self] in take($0) } : nil
        engine.onEpoch = needsReceiver ? gpsd.take(_:arrival:) : { _, _ in }
    }

    func prepare(_ poller: inout Poller, at now: Instant) {
        gpsd.prepare(&poller, at: now)
        relay.prepare(&poller, engine: engine)
    }

    func advance(to now: Instant, poller: Poller) {
        gpsd.advance(to: now, poller: poller)
        relay.advance(poller: poller)
    }

    func describe(in status: inout Status, at now: Instant) {
        status.gpsdClients = gpsd.clientCount
        status.chrony = chrony?.status(of: engine, at: now)
    }

    private func take(_ traffic: Traffic) {
        switch traffic {
        case .bytes(let bytes, let time):
            gpsd.take(bytes, at: time)
            relay.send(.bytes(bytes, at: time))
        case .burstEnd: relay.send(.burstEnd)
        case .epoch(let epoch, let began):
            if let problem = chrony?.take(epoch, began: began, clock: engine.clock) { onWarning(problem) }
        }
    }
}

/// Passes the receiver's bytes to `pinfix once`, `set-clock` and PinfixKit, which have asked on the control socket.
private struct RelayServer {
    private static let mostClients: Int = 32

    /// Each with the state that it was last told.
    private var clients: [(socket: Descriptor, state: RelayState?)] = []

    var hasClients: Bool { !clients.isEmpty }

    mutating func add(_ socket: Descriptor) {
        if clients.count < Self.mostClients { clients.append((socket, nil)) }
    }

    /// A client that has let the kernel's buffer fill is not reading.
    mutating func send(_ frame: RelayFrame) {
        guard hasClients else { return }
        let bytes = frame.encoded
        clients.removeAll { !$0.socket.send(bytes) }
    }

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

    /// Only a hang-up makes a client ready.
    mutating func advance(poller: Poller) {
        if hasClients { clients.removeAll { $0.state != nil && poller.isReady($0.socket.number) } }
    }
}
