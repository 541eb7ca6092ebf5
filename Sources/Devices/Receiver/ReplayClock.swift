import Geo

/// Turns the timestamps of a saved log into a clock that never runs back.
///
/// Logs have real gaps, but also single timestamps that are wildly wrong, and receivers whose clock is set only at the
/// first fix. An epoch whose timestamp is not believed is placed one epoch after the one before it.
package struct ReplayClock {
    /// A longer step is believed only after the first fix, and only if another epoch confirms it.
    private static let longestStep: Duration = .seconds(30)
    /// A longer gap is shortened to this. Joined logs may lie years apart, and every timer in the gap is played
    /// through.
    private static let longestGap: Duration = .seconds(31 * 86_400)
    /// A step of this size or more may be a wrong clock being corrected, and not a gap.
    private static let shortestCorrection: Duration = .seconds(3600)

    /// The instant of the previous epoch.
    private var now: Instant?
    /// The last timestamp that was believed, and its instant.
    private var anchor: (time: Timestamp, at: Instant)?
    /// Whether an ordinary step led to the anchor. If not, the anchor itself may be the wrong timestamp.
    private var isAnchorProven: Bool = false
    /// The previous epoch's timestamp, if it was not believed.
    private var doubted: Timestamp?
    /// The usual time between epochs, at most a second.
    private var oneEpoch: Duration = .seconds(1)
    private var lastStep: Duration = .zero
    private var hasSeenFix: Bool = false

    package init() {}

    /// The instant of the log's next epoch. The first is at zero.
    ///
    /// `next` is the epoch after it, which tells a real gap from a wrong timestamp. Without it, the clock makes a long
    /// step one epoch late.
    package mutating func instant(of epoch: Epoch, followedBy next: Epoch? = nil) -> Instant {
        var instant = now.map { $0 + oneEpoch } ?? .zero
        if let time = epoch.time ?? epoch.fix?.time {
            if let believed = believe(time, followedBy: next?.time, otherwise: instant) {
                instant = max(believed, now ?? .zero)
                let step = anchor.map { time.elapsed(since: $0.time) } ?? .zero
                isAnchorProven = step > .zero && step < Self.shortestCorrection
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

    /// Returns the instant of `time`, or nil if `time` may be wrong. It returns `guess` if the receiver's clock has
    /// been set, so that the size of the step means nothing.
    private mutating func believe(
        _ time: Timestamp, followedBy next: Timestamp?, otherwise guess: Instant
    ) -> Instant? {
        guard let anchor else { return guess }
        let step = time.elapsed(since: anchor.time)
        let nextStep = next?.elapsed(since: time)
        let nextIsLater = nextStep.map { $0 > .zero }
        // A short step forward is believed, unless it skips epochs and the next timestamp goes back again.
        if step > .zero, step <= Self.longestStep, nextIsLater != false || step <= oneEpoch * 2 {
            if doubted == nil { oneEpoch = min(step, .seconds(1)) }
            return anchor.at + step
        }
        guard hasSeenFix else { return guess }
        let followsDoubted = doubted.map { time.elapsed(since: $0) > .zero } ?? false
        let isLikeLastStep = step > .zero && step <= lastStep * 2
        guard nextIsLater ?? (followsDoubted || isLikeLastStep) else { return nil }
        // In a log with hours between all its epochs, a long step is no sign of a wrong clock.
        let isLikeNextStep = nextStep.map { $0 * 2 >= step } ?? false
        if !isAnchorProven, step >= Self.shortestCorrection, !isLikeLastStep, !isLikeNextStep { return guess }
        if step > .zero { return anchor.at + min(step, Self.longestGap) }
        // One timestamp in the past is an error. Two in a row mean that the clock was set back.
        return followsDoubted ? guess : nil
    }
}
