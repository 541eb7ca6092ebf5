import Geo
import PinfixLinux

/// Where epochs come from: a port, a connection, the service or a saved log.
package protocol EpochSource: AnyObject {
    /// Whether epochs arrive in real time. It is false for a saved log.
    var isLive: Bool { get }
    /// Whether no more epochs can come: a log or standard input has ended, or the log cannot be read.
    var hasEnded: Bool { get }
    /// Why no NMEA arrives, or nil while it does.
    var diagnosis: Diagnosis? { get }
    /// The port and its speed, once they are known.
    var link: Link? { get }
    /// The same as `link`, or else the port and the speed at which the receiver is most likely to be found.
    var expectedLink: Link? { get }
    var satellites: [Satellite] { get }
    /// When the receiver was last plugged in or woken from standby, if that is known.
    var startedAt: Instant? { get }
    /// The path of a pipe that stays open while the source is closed, so that the pipe's writer is not killed.
    var heldPipe: String? { get }
    /// A message for the user about a problem that does not stop the epochs.
    var warning: String? { get }
    /// Set this to share the receiver. A live source then reads with less delay, and reports all its traffic here.
    var onTraffic: ((Traffic) -> Void)? { get set }

    /// The clock that searches run by. It is `now`, except that a replayed log supplies its own time.
    func time(at now: Instant) -> Instant
    /// Starts listening, and discards any bytes that were already queued.
    func open(at now: Instant)
    func close(_ reason: CloseReason, at now: Instant)
    /// Adds the descriptors and deadlines that the source waits for.
    func watch(with poller: inout Poller)
    /// Reads whatever is ready or due, and passes on each epoch with its time of arrival, by the clock of `time(at:)`.
    func advance(to now: Instant, poller: Poller, onEpoch: (Epoch, Instant) -> Void)
}

extension EpochSource {
    package var expectedLink: Link? { link }
    package var heldPipe: String? { nil }
    package var warning: String? { nil }
}

/// What a live source receives, before `PaceCheck` has checked that it is current.
package enum Traffic {
    case bytes(ArraySlice<UInt8>, at: Instant)
    /// The line has fallen quiet.
    case burstEnd
    /// `began` is when the epoch's first byte arrived, which is the best estimate of the instant that the epoch states.
    /// That holds only if `load` shows that the line carries all that the receiver says.
    case epoch(Epoch, began: Instant, load: LineLoad)
}

/// Why a source is being closed.
package enum CloseReason: Equatable, Sendable {
    /// A paused track will open the source again within seconds, so the receiver stays awake.
    case nap
    /// A track will open the source again after this long, and the receiver may sleep until then.
    case sleep(Duration)
    /// The search or the track is over. A failed search may be retried after the given time.
    case end(retry: Duration?)
}

/// The port or connection on which a receiver was found.
package struct Link: Equatable, Sendable {
    package var path: String
    /// Nil unless the receiver is on a serial port.
    package var baud: Int?
    /// Whether navigation messages have come in u-blox's binary protocol.
    package var hasUBX: Bool
    package var load: LineLoad

    package init(path: String, baud: Int?, hasUBX: Bool = false, load: LineLoad = .unknown) {
        self.path = path
        self.baud = baud
        self.hasUBX = hasUBX
        self.load = load
    }
}

/// Where the receiver is and how to treat it.
package struct ReceiverSettings: Equatable, Sendable {
    /// A path, `-` for standard input, or a `NetworkAddress`. Nil means any port that may be a receiver.
    package var device: String?
    /// The port's speed. If it is nil, each of `bauds` is tried.
    package var baud: Int?
    /// A saved log to read in place of a device.
    package var replay: String?
    package var acceptsMissingChecksums: Bool = false
    package var standby: Standby = .none
    /// The commands that start a modem's receiver.
    package var startCommands: [String] = []
    /// The port to send them to, if it is not the port that gives the NMEA.
    package var startPort: String?

    /// The speeds to try, the likeliest first. MediaTek and u-blox up to M8 start at 9600, u-blox 9 and 10 at 38400,
    /// modules set up for a high rate at 115200, and SiRF at 4800.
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
