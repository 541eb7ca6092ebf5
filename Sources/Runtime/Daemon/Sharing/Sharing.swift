import Geo
import PinfixControl
import PinfixEngine
import PinfixLinux
import PinfixLocation
import PinfixReceiver
import PinfixSettings

/// Shares the service's receiver with gpsd's clients, chrony, and other pinfix programs.
final class Sharing {
    private let engine: Engine
    private let gpsd: GpsdServer
    private var chrony: ChronyFeed?
    private var relay: RelayServer = RelayServer()
    /// Warnings that came up while the receiver was read, and that `advance` has yet to return.
    private var warnings: [Problem] = []

    /// `sockets` are those on which systemd listens for gpsd's clients.
    init(engine: Engine, sockets: [Descriptor]) {
        self.engine = engine
        gpsd = GpsdServer(engine: engine, passed: sockets)
    }

    var needsReceiver: Bool { needsTraffic || gpsd.needsReceiver }

    /// Whether anyone wants the receiver's bytes or epochs the moment that they come.
    private var needsTraffic: Bool { gpsd.hasWatchers || chrony != nil || relay.hasClients }

    /// Takes new settings, and returns warnings about them. Clients stay connected unless `gpsd-listen` has changed.
    func apply(_ settings: Settings) -> [Problem] {
        if chrony?.path != settings.chronySocket { chrony = settings.chronySocket.map(ChronyFeed.init) }
        let problems = gpsd.apply(settings)
        // A client may poll at any time, so the server keeps the latest fix whether or not anyone watches.
        engine.onEpoch = gpsd.clientCount == nil ? { _, _ in } : { [unowned gpsd] in gpsd.take($0, arrival: $1) }
        return problems
    }

    func beginSearch(at now: Instant) { gpsd.beginSearch(at: now) }

    func add(relayClient: Descriptor) { relay.add(relayClient) }

    /// Listens to the engine only while there is someone to share with, which spares work for each byte otherwise.
    func connect() {
        guard needsTraffic != (engine.onTraffic != nil) else { return }
        engine.onTraffic = needsTraffic ? { [unowned self] in take($0) } : nil
    }

    func prepare(_ poller: inout Poller, at now: Instant) {
        gpsd.prepare(&poller, at: now)
        relay.prepare(&poller, engine: engine)
    }

    /// Serves the clients, and returns any new warnings.
    func advance(to now: Instant, poller: Poller) -> [Problem] {
        gpsd.advance(to: now, poller: poller)
        relay.advance(poller: poller)
        defer { warnings = [] }
        return warnings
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
        case .epoch(let epoch, let began, let load):
            let problem = chrony?.take(epoch, began: began, load: load, clock: engine.clock)
            if let problem { warnings.append(problem) }
        }
    }
}
