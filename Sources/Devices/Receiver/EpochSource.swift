import Geo
import PinfixLinux

/// Where epochs come from: a port, a connection, the service or a saved log.
package protocol EpochSource: AnyObject {
    /// Whether epochs arrive as they happen.
    var isLive: Bool { get }
    /// Whether a log has been read to its end, or cannot be read.
    var hasEnded: Bool { get }
    /// Why no NMEA arrives, or nil while it does.
    var diagnosis: Diagnosis? { get }
    /// The port and its speed, once they are known.
    var link: Link? { get }
    var satellites: [Satellite] { get }
    /// When the receiver was last seen to appear, or was woken from standby.
    var startedAt: Instant? { get }
    /// The pipe that it keeps even while it is closed.
    var heldPipe: String? { get }
    /// What its user should be told, although epochs come.
    var warning: String? { get }
    /// While it is set, a live source reads with little delay and passes on all that it hears.
    var onTraffic: ((Traffic) -> Void)? { get set }

    /// The time by which searches run: the monotonic clock, except while a log is replayed.
    func time(at now: Instant) -> Instant
    /// Starts listening, and discards whatever has waited.
    func open(at now: Instant)
    func close(_ reason: CloseReason, at now: Instant)
    func watch(with poller: inout Poller)
    /// Does what is due, and passes on each epoch with the `time` at which it arrived.
    func advance(to now: Instant, poller: Poller, onEpoch: (Epoch, Instant) -> Void)
}

extension EpochSource {
    package var heldPipe: String? { nil }
    package var warning: String? { nil }
}

/// What a live source hears, before any check that it is current.
package enum Traffic {
    case bytes(ArraySlice<UInt8>, at: Instant)
    /// The line has fallen quiet.
    case burstEnd
    /// With the time of its first byte, which is as near as a sentence comes to the instant that it names.
    case epoch(Epoch, began: Instant)
}

/// Why a source is being closed.
package enum CloseReason: Equatable, Sendable {
    /// A paused track will want it again within seconds.
    case nap
    /// A track will want it again after this long.
    case sleep(Duration)
    /// The search or the track is over. A failed search may be retried after the given time.
    case end(retry: Duration?)
}

package struct Link: Equatable, Sendable {
    package var path: String
    /// Only a serial port has one.
    package var baud: Int?

    package init(path: String, baud: Int?) {
        self.path = path
        self.baud = baud
    }
}

/// Where the receiver is and how to treat it.
package struct ReceiverSettings: Equatable, Sendable {
    /// A path, `-` for standard input, or a `NetworkAddress`. Nil means any port that may be a receiver.
    package var device: String?
    /// Nil means try each of `bauds`.
    package var baud: Int?
    /// A saved log to read in place of a device.
    package var replay: String?
    package var acceptsMissingChecksums: Bool = false
    package var standby: Standby = .none
    /// Lines that wake a modem's receiver, and the port that takes them if the NMEA comes on another.
    package var startCommands: [String] = []
    package var startPort: String?

    /// Likeliest first: MediaTek and u-blox up to M8, u-blox 9 and 10, modules tuned for speed, then SiRF.
    package static let bauds: [Int] = [9600, 38400, 115_200, 4800, 57600, 19200, 230_400, 460_800]

    package init() {}

    package var network: NetworkAddress? { device.flatMap(NetworkAddress.init) }

    /// `headerUART` is the board's own port, if the board is known.
    package func makeSource(headerUART: String?) -> any EpochSource {
        if let replay { return LogReplay(path: replay, acceptsMissingChecksums: acceptsMissingChecksums) }
        if let network { return NetworkReceiver(network, settings: self) }
        return SerialReceiver(settings: self, finder: PortFinder(headerUART: headerUART))
    }
}
