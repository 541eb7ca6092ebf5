import Geo
import Glibc
import PinfixCLinux

/// Reads the system's clocks, and waits for time to pass. Tests replace it.
package protocol SystemClock {
    /// The monotonic clock.
    var now: Instant { get }
    /// The wall clock. On a board with no battery clock it may be years off.
    var wall: Timestamp { get }
    var isSynchronised: Bool { get }
    /// A word that differs from one boot to the next.
    var bootID: String? { get }

    func wait(for poller: inout Poller)
}

extension SystemClock {
    package var moment: Moment { Moment(instant: now, wall: wall, isSynchronised: isSynchronised, bootID: bootID) }
}

package struct KernelClock: SystemClock {
    private static let boot: String? = Files.attribute("/proc/sys/kernel/random/boot_id").map { String($0.prefix(8)) }

    package init() {}

    package var now: Instant { Instant(sinceStart: Clocks.monotonic) }
    package var wall: Timestamp { Timestamp(unixMilliseconds: Clocks.wall.wholeMilliseconds) }
    package var isSynchronised: Bool { pinfix_clock_is_synchronised() }
    package var bootID: String? { Self.boot }

    package func wait(for poller: inout Poller) { poller.wait(timeout: poller.deadline.map { $0 - now }) }
}

package enum Clocks {
    /// Time since boot. Setting the wall clock does not move it. Unlike CLOCK_MONOTONIC, it runs on while the system is
    /// suspended, so a fix grows older during a sleep.
    package static var monotonic: Duration { read(CLOCK_BOOTTIME) }

    /// Time since 1970.
    package static var wall: Duration { read(CLOCK_REALTIME) }

    /// What the wall clock read at an instant in the recent past.
    package static func wall(at instant: Instant) -> Duration { wall - (monotonic - instant.sinceStart) }

    /// Moves the wall clock at once. It needs CAP_SYS_TIME.
    package static func stepWall(by step: Duration) throws(Errno) {
        let (seconds, attoseconds) = (wall + step).components
        var time = timespec(tv_sec: Int(seconds), tv_nsec: Int(attoseconds / 1_000_000_000))
        try systemCall { clock_settime(CLOCK_REALTIME, &time) }
    }

    private static func read(_ clock: clockid_t) -> Duration {
        var time = timespec()
        clock_gettime(clock, &time)
        return Duration(time)
    }
}
