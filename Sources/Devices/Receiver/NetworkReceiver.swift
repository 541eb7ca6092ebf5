import Geo
import Glibc
import PinfixLinux
import PinfixText
import PinfixUBX

/// `gpsd://HOST[:PORT][/DEVICE]` or `tcp://HOST:PORT`.
package struct NetworkAddress: Equatable, Sendable {
    package static let gpsdPort: UInt16 = 2947
    /// What this process calls itself to gpsd's clients, by which it knows its own socket.
    package static let ownRevision: String = "pinfix-" + String(UInt32.random(in: .min ... .max), radix: 16)

    package let text: String
    package let endpoint: Endpoint
    package let isGpsd: Bool
    /// The one of gpsd's receivers to listen to.
    let device: String?

    package init?(_ text: String) {
        let scheme = String(text.prefix { $0 != ":" }).asciiLowercased
        let rest = text.dropFirst(scheme.count)
        guard ["gpsd", "tcp"].contains(scheme), rest.hasPrefix("://") else { return nil }
        let host = rest.dropFirst(3).prefix { $0 != "/" }
        let path = rest.dropFirst(3 + host.count)
        self.text = text
        isGpsd = scheme == "gpsd"
        device = path.count > 1 ? String(path) : nil
        guard let endpoint = Endpoint(String(host), defaultPort: isGpsd ? Self.gpsdPort : nil), isGpsd || device == nil
        else { return nil }
        self.endpoint = endpoint
    }

    /// gpsd passes NMEA on as it is, and makes it up for a binary receiver.
    var request: [UInt8] {
        var text = TextBuffer()
        text.append("?WATCH={\"enable\":true,\"nmea\":true")
        if let device {
            text.append(",\"device\":")
            text.append(quoted: device)
        }
        text.append("};\n")
        return text.bytes
    }
}

/// A receiver behind gpsd or a server of plain NMEA. It connects again whenever it must, and never waits.
final class NetworkReceiver: EpochSource {
    private enum Stage {
        case closed, lookingUp
        case waiting(until: Instant)
        case connecting(Descriptor, others: ArraySlice<SocketAddress>, until: Instant)
        case reading(PortReader)
    }

    private static let retryPause: Duration = .seconds(1)
    private static let connectTimeout: Duration = .seconds(5)
    /// A peer that has left the network never says so.
    private static let longestSilence: Duration = .seconds(15)

    let isLive: Bool = true
    let hasEnded: Bool = false
    /// A new connection says nothing about the receiver behind it.
    let startedAt: Instant? = nil
    var onTraffic: ((Traffic) -> Void)?

    private let address: NetworkAddress
    private let settings: ReceiverSettings
    private var stage: Stage = .closed
    /// It outlives a close, so that a name server which hangs costs one thread and no more.
    private var lookup: NameLookup?
    /// How the last attempt ended.
    private var fault: LinkFault = .connecting

    init(_ address: NetworkAddress, settings: ReceiverSettings) {
        self.address = address
        self.settings = settings
    }

    var link: Link? { reader.flatMap { $0.state.isTalking ? $0.link : nil } }
    var satellites: [Satellite] { link == nil ? [] : reader?.decoder.satellites ?? [] }

    var diagnosis: Diagnosis? {
        guard let reader else { return .link(address.text, fault) }
        guard case .link? = reader.diagnosis else { return reader.diagnosis }
        // Until this connection has said something, the last one's end is the better guess.
        if reader.greeting.isEmpty, [.hungUp, .ownListener].contains(fault) { return .link(address.text, fault) }
        guard reader.greeting.starts(with: "{\"class\":".utf8) else { return reader.diagnosis }
        return .link(address.text, address.isGpsd ? .gpsdIdle : .speaksGpsd)
    }

    func time(at now: Instant) -> Instant { now }

    func open(at now: Instant) {
        fault = .connecting
        if lookup?.addresses != nil { lookup = nil }
        lookUp(at: now)
    }

    func close(_ reason: CloseReason, at now: Instant) { stage = .closed }

    func watch(with poller: inout Poller) {
        switch stage {
        case .closed: break
        case .lookingUp: poller.add(lookup?.descriptor.number)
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
            guard let addresses = lookup?.addresses else { return }
            lookup = nil
            connect(to: addresses[...], after: .unknownHost, at: now)
        case .connecting(let socket, let others, let until):
            guard poller.isReady(socket.number) else {
                if until <= now { connect(to: others, after: .noAnswer, at: now) }
                return
            }
            if let error = socket.connectionError { return connect(to: others, after: LinkFault(error), at: now) }
            if address.isGpsd { _ = socket.send(address.request) }
            stage = .reading(PortReader(Port(connection: socket, name: address.text), settings: settings, at: now))
        case .reading(let reader): read(reader, at: now, poller: poller, onEpoch: onEpoch)
        }
    }

    private var reader: PortReader? { if case .reading(let reader) = stage { reader } else { nil } }

    private func lookUp(at now: Instant) {
        guard Descriptor.mayUseNetwork else { return retry(after: .noNetwork, at: now) }
        lookup = lookup ?? (try? NameLookup(address.endpoint))
        if lookup == nil { retry(after: .unknownHost, at: now) } else { stage = .lookingUp }
    }

    /// Tries the next of the host's addresses. `failure` stands if there is none.
    private func connect(to addresses: ArraySlice<SocketAddress>, after failure: LinkFault, at now: Instant) {
        guard let next = addresses.first else { return retry(after: failure, at: now) }
        do throws(Errno) {
            stage = .connecting(
                try .connecting(to: next), others: addresses.dropFirst(), until: now + Self.connectTimeout)
        } catch {
            // That a board has no IPv6 says less than what its IPv4 has found.
            connect(to: addresses.dropFirst(), after: failure == .unknownHost ? LinkFault(error) : failure, at: now)
        }
    }

    private func read(_ reader: PortReader, at now: Instant, poller: Poller, onEpoch: (Epoch, Instant) -> Void) {
        reader.onTraffic = onTraffic
        let greeted = reader.greeting.count
        guard reader.advance(to: now, poller: poller, onEpoch: onEpoch) else { return retry(after: .hungUp, at: now) }
        if reader.greeting.count > greeted,
            reader.greeting.split(separator: UInt8(ascii: "\"")).contains(ArraySlice(NetworkAddress.ownRevision.utf8))
        {
            return retry(after: .ownListener, at: now)
        }
        guard now - reader.lastBytes >= Self.longestSilence else { return }
        if case .link(_, let cause)? = diagnosis, !reader.greeting.isEmpty {
            fault = cause
        } else {
            fault = .nothingSent
        }
        lookUp(at: now)
    }

    private func retry(after failure: LinkFault, at now: Instant) {
        fault = failure
        stage = .waiting(until: now + Self.retryPause)
    }
}

extension LinkFault {
    fileprivate init(_ error: Errno) {
        self = error.code == ECONNREFUSED ? .refused : error.code == ETIMEDOUT ? .noAnswer : .unreachable
    }
}
