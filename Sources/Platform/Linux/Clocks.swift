import Glibc
import PinfixCLinux

package enum Clocks {
    /// Time since boot. Setting the wall clock does not move it.
    package static var monotonic: Duration { read(CLOCK_MONOTONIC) }

    /// Time since 1970. A board with no battery clock may be years off.
    package static var wall: Duration { read(CLOCK_REALTIME) }

    package static var wallIsSynchronised: Bool { pinfix_clock_is_synchronised() }

    /// A word that differs from one boot to the next.
    package static let bootID: String? = Files.attribute("/proc/sys/kernel/random/boot_id").map { String($0.prefix(8)) }

    private static func read(_ clock: clockid_t) -> Duration {
        var time = timespec()
        clock_gettime(clock, &time)
        return Duration(time)
    }
}
