import Geo
import Glibc
import PinfixCLinux

/// What an event loop runs. None of its methods may wait.
package protocol EventHandler: AnyObject {
    /// Finishes what the last turn began, and names what to wait for. Returns false when there is no more to do.
    func prepare(_ poller: inout Poller, at now: Instant) throws(Failure) -> Bool
    /// Acts on whatever is ready or due.
    func advance(to now: Instant, poller: Poller) throws(Failure)
    func handle(signal: CInt, at now: Instant) throws(Failure)
}

extension EventHandler {
    package func advance(to now: Instant, poller: Poller) {}
    package func handle(signal: CInt, at now: Instant) {}
}

/// The one loop, of the service, the commands and PinfixKit. It sleeps until a descriptor, a deadline or a signal.
package final class EventLoop {
    package let clock: any SystemClock
    private var signals: Signals?
    private var poller: Poller = Poller()

    package init(clock: any SystemClock = KernelClock()) { self.clock = clock }

    package convenience init(catching numbers: [CInt]) throws(Failure) {
        self.init()
        do throws(Errno) { signals = try Signals(numbers) } catch {
            throw Failure(
                .inputOutput, "Cannot watch for signals: \(error.reason).", remedy: "Check the limit on open files.")
        }
    }

    package func run(_ handler: some EventHandler) throws(Failure) { while try turn(handler) {} }

    /// Returns false when the handler has finished.
    package func turn(_ handler: some EventHandler) throws(Failure) -> Bool {
        poller.removeAll()
        poller.add(signals?.descriptor.number)
        guard try handler.prepare(&poller, at: clock.now) else { return false }
        clock.wait(for: &poller)
        let now = clock.now
        try handler.advance(to: now, poller: poller)
        guard let signals, poller.isReady(signals.descriptor.number) else { return true }
        while let number = signals.next() {
            // A child's end need only wake the loop.
            if number != SIGCHLD { try handler.handle(signal: number, at: now) }
        }
        return true
    }
}

/// What one turn of the loop waits for. Refilling it allocates nothing.
package struct Poller {
    package private(set) var deadline: Instant?
    private var requests: [pollfd] = []

    package init() {}

    package mutating func removeAll() {
        requests.removeAll(keepingCapacity: true)
        deadline = nil
    }

    /// With neither reading nor writing, only a hang-up or an error wakes the loop.
    package mutating func add(_ descriptor: CInt?, reading: Bool = true, writing: Bool = false) {
        guard let descriptor else { return }
        let events = (reading ? POLLIN : 0) | (writing ? POLLOUT : 0)
        requests.append(pollfd(fd: descriptor, events: Int16(events), revents: 0))
    }

    package mutating func wake(at instant: Instant?) { deadline = Instant.earliest(deadline, instant) }

    /// Returns when a descriptor is ready, or no sooner than `timeout`. Nil waits for ever.
    package mutating func wait(timeout: Duration?) {
        let count = nfds_t(requests.count)
        _ = poll(&requests, count, pollMilliseconds(timeout))
    }

    package func isReady(_ descriptor: CInt?) -> Bool { requests.contains { $0.fd == descriptor && $0.revents != 0 } }
}

/// Rounds up, so that a loop never wakes just short of its deadline and spins.
func pollMilliseconds(_ timeout: Duration?) -> CInt {
    guard let timeout else { return -1 }
    let (seconds, attoseconds) = min(max(timeout, .zero), .seconds(86_400)).components
    return CInt(seconds * 1000 + (attoseconds + 999_999_999_999_999) / 1_000_000_000_000_000)
}

/// Signals as events of a poll loop. They stay blocked for the rest of the process's life.
package struct Signals {
    package let descriptor: Descriptor

    package init(_ numbers: [CInt]) throws(Errno) {
        let bits: UInt64 = numbers.reduce(0) { $0 | 1 << UInt64($1) }
        descriptor = Descriptor(owning: try systemCall { pinfix_open_signals(bits) })
    }

    package func next() -> CInt? {
        let number = pinfix_next_signal(descriptor.number)
        return number == 0 ? nil : number
    }

    /// Whether the process was started with this signal ignored, as nohup does. Catching it would undo that.
    package static func isIgnored(_ number: CInt) -> Bool { pinfix_signal_is_ignored(number) }

    /// Makes a closed pipe or a file size limit an error from `write`, not the end of the process.
    package static func ignoreFailedWrites() {
        signal(SIGPIPE, SIG_IGN)
        signal(SIGXFSZ, SIG_IGN)
    }
}

/// The system's clocks, and the passing of time on them. Tests replace it.
package protocol SystemClock {
    /// The monotonic clock.
    var now: Instant { get }
    /// A board with no battery clock may be years off.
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
    /// Time since boot. Setting the wall clock does not move it.
    package static var monotonic: Duration { read(CLOCK_MONOTONIC) }

    /// Time since 1970.
    package static var wall: Duration { read(CLOCK_REALTIME) }

    /// What the wall clock read a moment ago.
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
