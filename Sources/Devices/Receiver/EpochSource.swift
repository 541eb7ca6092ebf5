import Geo
import PinfixLinux

/// Where epochs come from: a serial port or a saved log.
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

    /// The time by which searches run: the monotonic clock, except while a log is replayed.
    func time(at now: Instant) -> Instant
    /// Starts listening, and discards whatever has waited.
    func open(at now: Instant)
    func close(_ reason: CloseReason, at now: Instant)
    func watch(with poller: inout Poller)
    /// Does what is due, and passes on each epoch with the `time` at which it arrived.
    func advance(to now: Instant, poller: Poller, onEpoch: (Epoch, Instant) -> Void)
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
    package var baud: Int

    package init(path: String, baud: Int) {
        self.path = path
        self.baud = baud
    }
}

/// Where the receiver is and how to treat it.
package struct ReceiverSettings: Equatable, Sendable {
    /// Nil means any port that may be a receiver.
    package var device: String?
    /// Nil means try each of `bauds`.
    package var baud: Int?
    /// A saved log to read in place of a device.
    package var replay: String?
    package var acceptsMissingChecksums: Bool = false
    package var standby: Standby = .none

    /// Likeliest first: MediaTek and u-blox up to M8, u-blox 9 and 10, modules tuned for speed, then SiRF.
    package static let bauds: [Int] = [9600, 38400, 115_200, 4800, 57600, 19200, 230_400, 460_800]

    package init() {}

    /// `headerUART` is the board's own port, if the board is known.
    package func makeSource(headerUART: String?) -> any EpochSource {
        if let replay { return LogReplay(path: replay, acceptsMissingChecksums: acceptsMissingChecksums) }
        return SerialReceiver(settings: self, finder: PortFinder(headerUART: headerUART))
    }
}
