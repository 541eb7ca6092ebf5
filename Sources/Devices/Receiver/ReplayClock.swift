import Geo

/// Makes a clock that never runs back out of the timestamps in a saved log.
package struct ReplayClock {
    /// A longer step is believed only after the first fix, and only when another epoch bears it out.
    private static let longestStep: Duration = .seconds(30)
    /// Logs that were joined may lie years apart, and every wake in the gap would have to be played through.
    private static let longestGap: Duration = .seconds(31 * 86_400)
    /// A clock that is wrong is wrong by at least this much.
    private static let shortestError: Duration = .seconds(3600)

    private var now: Instant?
    /// Whether an ordinary step led to the anchor. If none did, it may be the wild one.
    private var isAnchorProven: Bool = false
    /// The last timestamp that was believed.
    private var anchor: (time: Timestamp, at: Instant)?
    /// The previous epoch's timestamp, if it was not believed.
    private var doubted: Timestamp?
    private var oneEpoch: Duration = .seconds(1)
    private var lastStep: Duration = .zero
    private var hasSeenFix: Bool = false

    package init() {}

    /// The instant of the log's next epoch. The first is at zero.
    ///
    /// With `next`, the epoch after it, a real gap is told from a wild timestamp at once. Without it, a long gap
    /// passes one epoch late.
    package mutating func instant(of epoch: Epoch, followedBy next: Epoch? = nil) -> Instant {
        var instant = now.map { $0 + oneEpoch } ?? .zero
        if let time = epoch.time ?? epoch.fix?.time {
            if let believed = believe(time, followedBy: next?.time, otherwise: instant) {
                instant = max(believed, now ?? .zero)
                let step = anchor.map { time.elapsed(since: $0.time) } ?? .zero
                isAnchorProven = step > .zero && step < Self.shortestError
                anchor = (time, instant)
                doubted = nil
            } else {
                doubted = time
            }
        }
        if epoch.fix != nil { hasSeenFix = true }
        lastStep = instant - (now ?? .zero)
        now = instant
        return instant
    }

    /// Where `time` falls, or nil if it may be wild.
    private mutating func believe(_ time: Timestamp, followedBy next: Timestamp?, otherwise guess: Instant) -> Instant?
    {
        guard let anchor else { return guess }
        let step = time.elapsed(since: anchor.time)
        let goesOn = next.map { $0.elapsed(since: time) > .zero }
        if step > .zero, step <= Self.longestStep, goesOn != false || step <= oneEpoch * 2 {
            if doubted == nil { oneEpoch = min(step, .seconds(1)) }
            return anchor.at + step
        }
        guard hasSeenFix else { return guess }
        let followsDoubted = doubted.map { time.elapsed(since: $0) > .zero } ?? false
        let keepsTheBeat = step > .zero && step <= lastStep * 2
        guard goesOn ?? (followsDoubted || keepsTheBeat) else { return nil }
        let isSparse = keepsTheBeat || next.map { $0.elapsed(since: time) * 2 >= step } ?? false
        if !isAnchorProven, step >= Self.shortestError, !isSparse { return guess }
        if step > .zero { return anchor.at + min(step, Self.longestGap) }
        // One timestamp in the past is wild. Two in a row mean that the clock was set back.
        return followsDoubted ? guess : nil
    }
}
