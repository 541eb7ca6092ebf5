import Geo
import Glibc
import PinfixAccuracy
import PinfixEngine
import PinfixGpsd
import PinfixLinux
import PinfixLocation
import PinfixReceiver
import PinfixSettings

/// Serves gpsd's protocol, read-only. No client can make the service wait, or use more than a bounded amount of memory.
final class GpsdServer {
    /// Why clients need the receiver to be open.
    private enum Demand: Equatable {
        case none
        /// The first watcher has come, and the receiver has not yet said whether it has a fix. Polls wait meanwhile.
        case opening(until: Instant)
        case watched
        /// The last watcher has gone.
        case lingering(until: Instant)

        var deadline: Instant? {
            switch self {
            case .opening(let until), .lingering(let until): until
            case .none, .watched: nil
            }
        }

        var holdsPolls: Bool {
            if case .opening = self { true } else { false }
        }
    }

    private static let mostClients: Int = 64
    /// After this long with no epoch, clients are told that there is no fix.
    private static let longestGap: Duration = .seconds(5)
    /// An epoch that has waited longer, as when the service was held up, is not passed on.
    private static let longestDelay: Duration = .seconds(2)
    /// The sky is reported once a second. The period is a little shorter, or an epoch that came early would be skipped.
    private static let skyPeriod: Duration = .milliseconds(950)
    /// The receiver stays open for this long after the last watcher, as with gpsd. Many scripts connect for each poll.
    private static let linger: Duration = .seconds(60)
    /// How long a poll waits for a receiver that its watcher has just had opened. A fix takes two epochs to confirm.
    private static let longestOpening: Duration = .seconds(4)
    private static let release: GpsdRelease = GpsdRelease(debianVersion: Files.attribute("/etc/debian_version"))

    private let engine: Engine
    /// The listening sockets that systemd has passed in.
    private let passed: [Descriptor]
    /// The listening sockets that the service has made for `gpsd-listen`.
    private var own: [Descriptor] = []
    private var endpoint: Endpoint?
    private var namedDevice: String?
    private var warmUp: WarmUp.Settings = LocatorSettings().forWarmUp
    private var fixMaker: GpsdFixMaker = GpsdFixMaker()
    private var clients: [GpsdClient] = []
    private var latest: (position: GpsdFix, at: Instant)?
    private var demand: Demand = .none
    /// When the receiver last said whether it has a fix.
    private var lastVerdict: Instant?
    private var nextSky: Instant = .zero
    // These three hold what has come during this turn of the loop, in each of the forms that a client may ask for.
    private var reports: GpsdWriter = GpsdWriter(device: "")
    private var sentences: SentenceStream = SentenceStream()
    private var raw: [UInt8] = []

    init(engine: Engine, passed: [Descriptor]) {
        self.engine = engine
        self.passed = passed
    }

    var hasWatchers: Bool { clients.contains { $0.watch.isEnabled } }

    var needsReceiver: Bool { demand != .none }

    /// Nil while nothing listens.
    var clientCount: Int? { passed.isEmpty && own.isEmpty ? nil : clients.count }

    /// Takes new settings. Returns a warning if it cannot listen, or if the position is exposed to the network.
    func apply(_ new: Settings) -> [Problem] {
        let keepsListening = new.gpsdListen == endpoint && !own.isEmpty
        endpoint = new.gpsdListen
        namedDevice = new.receiver.device
        warmUp = new.locator.forWarmUp
        var problems: [Problem] = []
        if !keepsListening {
            // The new address may be meant to shut out clients that came in by the old one, so all are dropped.
            if !own.isEmpty { clients = [] }
            own = []
            if let endpoint, let problem = listen(on: endpoint) { problems.append(problem) }
        }
        if (passed + own).contains(where: { (try? SocketAddress(of: $0))?.isLocal == false }) {
            let message =
                "gpsd's protocol is served beyond this board, so anyone on its network can read the position. "
                + "Listen on localhost if they should not."
            problems.append(Problem(.exposed, message))
        }
        if clientCount != nil, new.receiver.replay != nil {
            problems.append(
                Problem(.gpsd, "A saved log is not served to gpsd's clients. Remove 'replay' from the settings."))
        }
        return problems
    }

    func beginSearch(at now: Instant) { fixMaker.beginSearch(at: now) }

    func take(_ bytes: ArraySlice<UInt8>, at now: Instant) {
        guard clients.contains(where: { $0.watch.wantsBytes }) else { return sentences.skip(at: now) }
        sentences.add(heard: bytes, at: now)
        raw += bytes
    }

    func take(_ epoch: Epoch, arrival: Instant) {
        let now = engine.clock.now
        guard engine.source.isLive, now - arrival < Self.longestDelay else { return }
        // Another instrument on the same line makes epochs with no position sentence. They do not mean that the fix is
        // lost.
        if epoch.refusal == .noSentence, latest != nil { return }
        if epoch.refusal != .unconfirmed, epoch.refusal != .noSentence { lastVerdict = arrival }
        let position = fixMaker.take(epoch, receivedAt: arrival, poweredAt: engine.startedAt, at: now, settings: warmUp)
        latest = position.map { ($0, arrival) }
        report(position, at: now)
    }

    private func report(_ position: GpsdFix?, at now: Instant) {
        guard hasWatchers else { return }
        sentences.add(position?.fix, at: now)
        guard clients.contains(where: { $0.watch.json }) else { return }
        reports.device = device
        reports.addPosition(position)
        guard nextSky <= now else { return }
        nextSky = now + Self.skyPeriod
        let satellites = engine.source.satellites
        if !satellites.isEmpty { reports.addSky(satellites, fix: position?.fix) }
    }

    func prepare(_ poller: inout Poller, at now: Instant) {
        guard clientCount != nil else { return }
        poller.wake(at: latest.map { $0.at + Self.longestGap })
        clients.removeAll { !$0.send(reports: reports.bytes, sentences: sentences.bytes, raw: raw) }
        updateDemand(at: now)
        poller.wake(at: demand.deadline)
        reports.removeAll()
        sentences.removeAll()
        raw.removeAll(keepingCapacity: true)
        for listener in passed { poller.add(listener.number) }
        for listener in own { poller.add(listener.number) }
        for client in clients { client.watch(with: &poller) }
    }

    func advance(to now: Instant, poller: Poller) {
        guard clientCount != nil else {
            demand = .none
            return
        }
        if let latest, latest.at + Self.longestGap <= now {
            self.latest = nil
            report(nil, at: now)
        }
        clients.removeAll { client in
            if client.read(at: now, poller: poller) { return false }
            // A client that has closed only its sending side still waits for the answer to its poll.
            _ = client.answerRequests(holdingPolls: false, with: answer)
            return true
        }
        updateDemand(at: now)
        clients.removeAll { !$0.answerRequests(holdingPolls: demand.holdsPolls, with: answer) }
        for listener in passed where poller.isReady(listener.number) { accept(from: listener) }
        for listener in own where poller.isReady(listener.number) { accept(from: listener) }
    }

    private func updateDemand(at now: Instant) {
        let isInformed = lastVerdict.map { now - $0 < Self.longestGap } ?? false
        switch (demand, hasWatchers) {
        case (.none, true):
            demand = isInformed || !engine.source.isLive ? .watched : .opening(until: now + Self.longestOpening)
        case (.opening(let until), true): if isInformed || until <= now { demand = .watched }
        case (.lingering, true): demand = .watched
        case (.opening, false), (.watched, false): demand = .lingering(until: now + Self.linger)
        case (.lingering(let until), false): if until <= now { demand = .none }
        case (.none, false), (.watched, true): break
        }
    }

    private var device: String {
        engine.source.expectedLink?.path ?? namedDevice ?? "auto"
    }

    private func answer(_ request: GpsdRequest) -> [UInt8] {
        var writer = GpsdWriter(device: device)
        // Clients keep the answer to their first request, which may come while the port is closed.
        writer.baud = engine.source.expectedLink?.baud
        writer.hasUBX = engine.source.expectedLink?.hasUBX ?? false
        let time = engine.clock.wall
        switch request {
        case .version: writer.addVersion(Self.release, revision: NetworkAddress.ownRevision)
        case .devices: writer.addDevices(at: time)
        case .device: writer.addDevice(at: time)
        case .watch(let watch):
            if watch.isEnabled { writer.addDevices(at: time) }
            writer.add(watch)
        case .poll:
            writer.addPoll(latest?.position, satellites: engine.source.satellites, at: time)
        case .refused(let reason): writer.addError(reason)
        }
        return writer.bytes
    }

    private func accept(from listener: Descriptor) {
        guard let client = listener.accept().map(GpsdClient.init) else { return }
        if clients.count >= Self.mostClients {
            // An idle client makes room, so that idle ones cannot lock everyone out. A client that watches is never
            // dropped.
            guard let idle = clients.firstIndex(where: { !$0.watch.isEnabled }) else {
                return client.dismiss("There are already \(Self.mostClients) clients. Close one.")
            }
            clients.remove(at: idle).dismiss("There are too many clients, and this one does not watch.")
        }
        if client.send(answer(.version)) { clients.append(client) }
    }

    private func listen(on endpoint: Endpoint) -> Problem? {
        let problem = "Cannot serve gpsd's protocol on \(endpoint)"
        guard Descriptor.mayUseNetwork else {
            return Problem(
                .gpsd, "\(problem): the service may not use the network. Run 'sudo pinfix setup' and reboot.")
        }
        for address in endpoint.listeningAddresses {
            do throws(Errno) { own.append(try Descriptor.listening(on: address)) } catch {
                // One address is enough. For `localhost`, the second is that of IPv6, which a board may lack.
                guard own.isEmpty else { continue }
                let remedy =
                    error.code == EADDRINUSE
                    ? "Stop gpsd or pinfix-gpsd.socket, or change 'gpsd-listen'."
                    : "Give 'gpsd-listen' an address of this board, and a port above 1023."
                return Problem(.gpsd, "\(problem): \(error.reason). \(remedy)")
            }
        }
        return nil
    }
}
