import Geo
import PinfixLinux
import PinfixLocation

/// Where epochs come from: a serial port or a saved log.
package protocol EpochSource: AnyObject {
    /// Whether epochs arrive as they happen.
    var isLive: Bool { get }
    /// When to call `advance` if no descriptor is ready first.
    var deadline: Instant? { get }
    /// Why no NMEA arrives, or nil while it does.
    var diagnosis: Diagnosis? { get }
    /// The port and its speed, once they are known.
    var link: Link? { get }
    var satellites: [Satellite] { get }

    /// The time by which searches run: the monotonic clock, except while a log is replayed.
    func time(at now: Instant) -> Instant
    /// Starts listening, and discards whatever has waited.
    func open(at now: Instant)
    func close(_ rest: Rest, at now: Instant)
    func watch(with poller: inout Poller)
    /// Does what is due, and passes on each event with its `time`.
    func advance(to now: Instant, poller: Poller, deliver: (Locator.Event, Instant) -> Void)
}

/// Why a source is being closed.
package enum Rest: Equatable, Sendable {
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
