import Geo
import PinfixLinux

/// The system's own idea of the time, which tests replace.
package struct SystemTime {
    package var wall: () -> Timestamp
    package var isSynchronised: () -> Bool
    package var bootID: String?

    package static var real: SystemTime {
        SystemTime(
            wall: { Timestamp(unixMilliseconds: Clocks.wall.wholeMilliseconds) },
            isSynchronised: { Clocks.wallIsSynchronised }, bootID: Clocks.bootID)
    }
}

extension Instant {
    /// The monotonic clock.
    package static var now: Instant { Instant(sinceStart: Clocks.monotonic) }
}
