import Geo
import Glibc
import PinfixLinux
import PinfixUBX

/// A receiver behind gpsd or a server of plain NMEA. It reconnects after any failure, and never blocks the loop.
final class NetworkReceiver: EpochSource {
    private enum Stage {
        case closed, lookingUp
        case waiting(until: Instant)
        case connecting(Descriptor, others: ArraySlice<SocketAddress>, until: Instant)
        case reading(PortReader)
    }

    private static let retryPause: Duration = .seconds(1)
    /// After this time the host's next address is tried, because one that is unreachable may never answer.
    private static let connectTimeout: Duration = .seconds(5)
    /// After this silence the connection is made again. A peer that drops off the network does not close it.
    private static let longestSilence: Duration = .seconds(15)

    let isLive: Bool = true
    let hasEnded: Bool = false
    /// Always nil: a new connection does not mean that the remote receiver has just started.
    let startedAt: Instant? = nil
    var onTraffic: ((Traffic) -> Void)?

    private let address: NetworkAddress
    private let settings: ReceiverSettings
    /// Nil for a plain server. It is kept across `close`, so that later searches know what to ask gpsd for.
    private let subscription: GpsdSubscription?
    private var stage: Stage = .closed
    /// The lookup in progress. It is kept across `close`, so that a name server that hangs ties up only one thread.
    private var lookup: Job<[SocketAddress]>?
    /// How the last attempt ended.
    private var fault: LinkFault = .connecting

    init(_ address: NetworkAddress, settings: ReceiverSettings) {
        self.address = address
        self.settings = settings
        subscription = address.isGpsd ? GpsdSubscription() : nil
    }

    var link: Link? { talker?.link }
    var satellites: [Satellite] { talker?.decoder.satellites ?? [] }

    var diagnosis: Diagnosis? {
        guard let reader else { return .link(address.text, fault) }
        guard case .link? = reader.diagnosis else { return reader.diagnosis }
        // Until this connection sends something, report why the previous one ended, which says more than "silent".
        if reader.greeting.isEmpty, [.hungUp, .ownListener].contains(fault) { return .link(address.text, fault) }
        let serverIsGpsd = reader.greeting.starts(with: "{\"class\":".utf8)
        guard serverIsGpsd else { return reader.diagnosis }
        return .link(address.text, address.isGpsd ? .gpsdIdle : .speaksGpsd)
    }

    func time(at now: Instant) -> Instant { now }

    func open(at now: Instant) {
        fault = .connecting
        if lookup?.result != nil { lookup = nil }
        lookUp(at: now)
    }

    func close(_ reason: CloseReason, at now: Instant) { stage = .closed }

    func watch(with poller: inout Poller) {
        switch stage {
        case .closed: break
        case .lookingUp: lookup?.watch(with: &poller)
        case .waiting(let until): poller.wake(at: until)
        case .connecting(let socket, _, let until):
            poller.add(socket.number, reading: false, writing: true)
            poller.wake(at: until)
        case .reading(let reader): reader.watch(with: &poller)
        }
    }

    func advance(to now: Instant, poller: Poller, onEpoch: (Epoch, Instant) -> Void) {
        switch stage {
        case .closed: break
        case .waiting(let until): if until <= now { lookUp(at: now) }
        case .lookingUp:
            guard let addresses = lookup?.result else { return }
            lookup = nil
            connect(to: addresses[...], after: .unknownHost, at: now)
        case .connecting(let socket, let others, let until):
            guard poller.isReady(socket.number) else {
                if until <= now { connect(to: others, after: .noAnswer, at: now) }
                return
            }
            if let error = socket.connectionError { return connect(to: others, after: LinkFault(error), at: now) }
            beginReading(socket, at: now)
        case .reading(let reader): read(reader, at: now, poller: poller, onEpoch: onEpoch)
        }
    }

    private var reader: PortReader? {
        guard case .reading(let reader) = stage else { return nil }
        return reader
    }

    /// The reader, while it gets NMEA or UBX.
    private var talker: PortReader? { reader?.state.isTalking == true ? reader : nil }

    private func lookUp(at now: Instant) {
        guard Descriptor.mayUseNetwork else { return retry(after: .noNetwork, at: now) }
        let endpoint = address.endpoint
        lookup = lookup ?? Job(on: WorkerThread()) { SocketAddress.all(for: endpoint) }
        stage = .lookingUp
    }

    /// Tries the first of `addresses`. If none is left, it reports `failure` and starts again after a pause.
    private func connect(to addresses: ArraySlice<SocketAddress>, after failure: LinkFault, at now: Instant) {
        guard let next = addresses.first else { return retry(after: failure, at: now) }
        do throws(Errno) {
            stage = .connecting(
                try .connecting(to: next), others: addresses.dropFirst(), until: now + Self.connectTimeout)
        } catch {
            // Keep an earlier address's failure. "IPv4 refused the connection" says more than "there is no IPv6".
            let isFirstFailure = failure == .unknownHost
            connect(to: addresses.dropFirst(), after: isFirstFailure ? LinkFault(error) : failure, at: now)
        }
    }

    private func beginReading(_ socket: Descriptor, at now: Instant) {
        let reader = PortReader(Port(connection: socket, name: address.text), settings: settings, at: now)
        stage = .reading(reader)
        guard let subscription else { return }
        subscription.beginConnection(at: now)
        reader.admits = subscription.admits
        _ = socket.send(address.request(madeUpNMEA: subscription.wantsMadeUpNMEA))
    }

    private func read(_ reader: PortReader, at now: Instant, poller: Poller, onEpoch: (Epoch, Instant) -> Void) {
        reader.onTraffic = onTraffic
        let greeted = reader.greeting.count
        guard reader.advance(to: now, poller: poller, onEpoch: onEpoch) else { return retry(after: .hungUp, at: now) }
        if reader.greeting.count > greeted, Self.isOwnGreeting(reader.greeting) {
            return retry(after: .ownListener, at: now)
        }
        if subscription?.isSpoilt == true { return lookUp(at: now) }
        if subscription?.didRead(reader.decoder.counts, at: now) == true {
            _ = reader.port.descriptor.send(address.request(madeUpNMEA: true))
        }
        guard now - reader.lastBytes >= Self.longestSilence else { return }
        if case .link(_, let cause)? = diagnosis, !reader.greeting.isEmpty {
            fault = cause
        } else {
            fault = .nothingSent
        }
        lookUp(at: now)
    }

    private static func isOwnGreeting(_ greeting: [UInt8]) -> Bool {
        greeting.split(separator: UInt8(ascii: "\"")).contains(ArraySlice(NetworkAddress.ownRevision.utf8))
    }

    private func retry(after failure: LinkFault, at now: Instant) {
        fault = failure
        stage = .waiting(until: now + Self.retryPause)
    }
}

extension LinkFault {
    fileprivate init(_ error: Errno) {
        switch error.code {
        case ECONNREFUSED: self = .refused
        case ETIMEDOUT: self = .noAnswer
        default: self = .unreachable
        }
    }
}
