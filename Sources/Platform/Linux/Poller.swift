import Glibc

/// The set of descriptors that one turn of a loop waits on. Refilling it allocates nothing.
package struct Poller {
    private var requests: [pollfd] = []

    package init() {}

    package mutating func removeAll() { requests.removeAll(keepingCapacity: true) }

    /// With neither reading nor writing, only a hang-up or an error wakes the loop.
    package mutating func add(_ descriptor: CInt?, reading: Bool = true, writing: Bool = false) {
        guard let descriptor else { return }
        let events = (reading ? POLLIN : 0) | (writing ? POLLOUT : 0)
        requests.append(pollfd(fd: descriptor, events: Int16(events), revents: 0))
    }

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
    let (seconds, attoseconds): (Int64, Int64) = min(max(timeout, .zero), .seconds(86_400)).components
    return CInt(seconds * 1000 + (attoseconds + 999_999_999_999_999) / 1_000_000_000_000_000)
}
