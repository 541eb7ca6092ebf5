import Geo
import Glibc
import PinfixCLinux

/// What one turn of the loop waits for. Refilling it allocates nothing.
package struct Poller {
    /// A wait up to this long may end that much late after a suspend. That spares a system call for each epoch.
    private static let longestPlainWait: Duration = .seconds(2)

    package internal(set) var deadline: Instant?
    private var requests: [pollfd] = []
    /// poll(2)'s own timeout stands still while the system is suspended, and this timer does not.
    private var timer: Descriptor?

    package init() {}

    /// Makes a deadline that passes while the system is suspended end the wait as soon as the system resumes.
    mutating func countSuspends() { timer = (try? systemCall { pinfix_open_timer() }).map(Descriptor.init(owning:)) }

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

    /// Returns when a descriptor is ready or `timeout` has passed. With no `timeout`, it may wait for ever.
    package mutating func wait(timeout: Duration?) {
        guard let timer, let timeout, timeout > Self.longestPlainWait else { return poll(for: timeout) }
        pinfix_set_timer(timer.number, pollMilliseconds(timeout))
        add(timer.number)
        poll(for: nil)
        requests.removeLast()
    }

    private mutating func poll(for timeout: Duration?) {
        let count = nfds_t(requests.count)
        _ = Glibc.poll(&requests, count, pollMilliseconds(timeout))
    }

    var isAnyReady: Bool { requests.contains { $0.revents != 0 } }

    package func isReady(_ descriptor: CInt?) -> Bool { requests.contains { $0.fd == descriptor && $0.revents != 0 } }
}

/// Converts a timeout for poll(2). It rounds up, or a loop could wake just before its deadline and then spin.
func pollMilliseconds(_ timeout: Duration?) -> CInt {
    guard let timeout else { return -1 }
    let (seconds, attoseconds) = min(max(timeout, .zero), .seconds(86_400)).components
    return CInt(seconds * 1000 + (attoseconds + 999_999_999_999_999) / 1_000_000_000_000_000)
}
