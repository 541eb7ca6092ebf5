import Geo

/// Admits only fixes that are fresh and in order. A new filter is made each time the port is opened.
struct FreshnessFilter {
    /// A fix that has waited longer than this to be handled no longer says where the receiver is.
    private static let longestWait: Duration = .seconds(5)
    /// If the receiver's clock leaps forward by more than this, the new time may be a wild one.
    private static let longestStep: Duration = .seconds(10)

    private let opened: Instant
    /// The time of the last fix, whether or not it was admitted.
    private var previous: Timestamp?
    private var lastAdmitted: Timestamp?
    /// If `previous` was a leap forward, this is the time of the fix before it.
    private var beforeLeap: Timestamp?

    init(openedAt opened: Instant) { self.opened = opened }

    mutating func admits(_ time: Timestamp, receivedAt: Instant, at now: Instant) -> Bool {
        guard receivedAt >= opened, now - receivedAt <= Self.longestWait else { return false }
        var isLater = true
        var undoesLeap = false
        if let previous {
            let step = time.elapsed(since: previous)
            isLater = step > .zero
            // After one wild timestamp, the clock goes back and carries on from where it was before.
            if let beforeLeap, step != .zero { undoesLeap = time.elapsed(since: beforeLeap) > .zero }
            beforeLeap = step > Self.longestStep ? previous : nil
        }
        // A refused fix becomes the previous one too. Otherwise a clock that was set back would block every later fix.
        previous = time
        guard isLater || undoesLeap, time != lastAdmitted else { return false }
        lastAdmitted = time
        return true
    }
}
