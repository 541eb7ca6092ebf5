import Geo

/// Lets through only the fixes that are fresh and in order, from one opening of the port.
struct FixGate {
    private static let longestWait: Duration = .seconds(5)
    /// A step forward of more than this may be a wild timestamp.
    private static let longestStep: Duration = .seconds(10)

    private let opened: Instant
    private var previous: Timestamp?
    private var lastAdmitted: Timestamp?
    /// Where the clock stood before `previous`, if that was a leap.
    private var beforeLeap: Timestamp?

    init(openedAt opened: Instant) { self.opened = opened }

    mutating func admits(_ time: Timestamp, receivedAt: Instant, at now: Instant) -> Bool {
        guard receivedAt >= opened, now - receivedAt <= Self.longestWait else { return false }
        let step = previous.map { time.elapsed(since: $0) }
        let isLater = step.map { $0 > .zero } ?? true
        let undoesLeap = step != .zero && beforeLeap.map { time.elapsed(since: $0) > .zero } ?? false
        let isRepeat = time == lastAdmitted
        beforeLeap = (step ?? .zero) > Self.longestStep ? previous : nil
        // A refused fix counts as the previous one too, or a clock that was set back would be shut out for good.
        previous = time
        guard isLater || undoesLeap, !isRepeat else { return false }
        lastAdmitted = time
        return true
    }
}
