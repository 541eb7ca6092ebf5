import Geo
import NMEA
import PinfixLinux
import PinfixUBX

/// Reads the running service's receiver through the control socket. The service keeps the receiver open for as long as
/// this connection lasts.
package final class ServiceReceiver: EpochSource {
    private struct Connection {
        let socket: Descriptor
        let epochs: EpochReader
        /// The start of a frame whose rest has not come yet.
        var unread: [UInt8] = []
        var state: RelayState?
    }

    package static let defaultSocket: String = "/run/pinfix/control"
    private static let retryPause: Duration = .milliseconds(500)

    package let isLive: Bool = true
    package let hasEnded: Bool = false
    package var onTraffic: ((Traffic) -> Void)?

    private let path: String
    private let acceptsMissingChecksums: Bool
    private var connection: Connection?
    /// When to try to connect again. It is nil while connected or closed.
    private var nextAttempt: Instant?
    private var fault: LinkFault = .noService
    private var buffer: [UInt8] = [UInt8](repeating: 0, count: 16384)

    package init(socket: String, acceptsMissingChecksums: Bool) {
        path = socket
        self.acceptsMissingChecksums = acceptsMissingChecksums
    }

    package var link: Link? { connection?.state?.link }
    package var startedAt: Instant? { connection?.state?.startedAt }
    package var satellites: [Satellite] { connection?.epochs.decoder.satellites ?? [] }

    /// The service's diagnosis, except that missing checksums are judged by this program's own setting.
    package var diagnosis: Diagnosis? {
        guard let connection else { return .link(path, fault) }
        guard let state = connection.state else { return .link(path, .connecting) }
        if acceptsMissingChecksums, case .noChecksums? = state.diagnosis { return nil }
        let lacksChecksums = !acceptsMissingChecksums && connection.epochs.decoder.counts.lacksOnlyChecksums
        if state.diagnosis == nil, lacksChecksums { return .noChecksums(link?.path ?? path) }
        return state.diagnosis
    }

    package func time(at now: Instant) -> Instant { now }

    package func open(at now: Instant) {
        do throws(Errno) {
            let socket = try Descriptor.connected(to: path)
            _ = socket.send(Array("relay\n".utf8))
            let epochs = EpochReader(acceptsMissingChecksums: acceptsMissingChecksums, at: now)
            connection = Connection(socket: socket, epochs: epochs)
            nextAttempt = nil
        } catch {
            disconnect(error.isPermission ? .serviceForbidden : .noService, at: now)
        }
    }

    package func close(_ reason: CloseReason, at now: Instant) {
        connection = nil
        nextAttempt = nil
    }

    package func watch(with poller: inout Poller) {
        poller.add(connection?.socket.number)
        poller.wake(at: Instant.earliest(nextAttempt, connection?.epochs.deadline))
    }

    package func advance(to now: Instant, poller: Poller, onEpoch: (Epoch, Instant) -> Void) {
        if let nextAttempt, nextAttempt <= now { return open(at: now) }
        guard let socket = connection?.socket, let epochs = connection?.epochs else { return }
        epochs.onTraffic = onTraffic
        epochs.advance(to: now, pass: onEpoch)
        guard poller.isReady(socket.number) else { return }
        let outcome = try? socket.read(into: &buffer)
        guard case .bytes(let count)? = outcome else {
            if outcome != .wouldBlock { disconnect(.noService, at: now) }
            return
        }
        var input = ((connection?.unread ?? []) + buffer[..<count])[...]
        while true {
            switch RelayFrame.read(&input) {
            // Use the time at which the service read the bytes. They may have waited in the socket since then.
            case .frame(.bytes(let bytes, let time)): epochs.feed(bytes, at: min(time, now), pass: onEpoch)
            case .frame(.burstEnd): epochs.endBurst(pass: onEpoch)
            case .frame(.state(let state)): connection?.state = state
            case .invalid: return disconnect(.notTheService, at: now)
            case .incomplete:
                connection?.unread = Array(input)
                return
            }
        }
    }

    private func disconnect(_ cause: LinkFault, at now: Instant) {
        connection = nil
        fault = cause
        nextAttempt = now + Self.retryPause
    }
}
