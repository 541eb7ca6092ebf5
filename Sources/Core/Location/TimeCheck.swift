import Geo

/// Decides when the receiver's time may be used to set a clock.
///
/// A clock that is set wrongly does more harm than one that is not set, so the rules are stricter than those for a fix.
package struct TimeCheck: Sendable {
    /// Why an epoch's time is not used.
    package enum Doubt: Error, Equatable, Sendable {
        case noFix, noDate
        /// The receiver has not yet learnt the number of leap seconds, or a leap second is in progress.
        case leapSeconds
        case beforeRelease(CalendarDate)
        case farAhead(CalendarDate)
        /// The receiver's clock has not yet been seen to keep pace with the monotonic one.
        case unsteady
        /// Every epoch comes late. The delay is steady, so the pace does not show it.
        case saturatedLine
    }

    /// A series of fixes during which the receiver's clock has kept pace with the monotonic one.
    private struct SteadyRun {
        /// The receiver's time minus the monotonic clock's.
        var offset: Duration
        let began: Instant
        var fixCount: Int = 1
    }

    /// A date must be less than this many years after the release or the system's date, whichever is later.
    /// A wrong GPS week rollover moves a date by 19.6 years.
    private static let mostYearsAhead: Int32 = 15
    /// The limit for a date that pinfix has corrected for a rollover, because that may be an old recording's date.
    private static let mostYearsAheadIfCorrected: Int32 = 5
    /// The offset between the clocks must stay within `tolerance` for this many fixes and this long.
    /// Four fixes at 1 Hz span 3 s, less a little for jitter.
    private static let leastFixes: Int = 4
    private static let leastSpan: Duration = .milliseconds(2900)
    private static let tolerance: Duration = .milliseconds(250)
    /// The board's crystal drifts. So once a run is proven, each fix moves its offset by 1/64 of the difference.
    private static let smoothing: Int = 64

    private var run: SteadyRun?
    /// The receiver's time at the last fix, since 1970.
    private var previous: Duration?

    package init() {}

    /// Returns the time since 1970 at the instant when the epoch `began` to arrive. `today` is by the system's clock.
    package mutating func time(of epoch: Epoch, began: Instant, load: LineLoad, today: CalendarDate?) throws(Doubt)
        -> Duration
    {
        // Another instrument on the same line makes epochs with no position between two fixes. They do not end a run.
        if epoch.refusal == .noSentence, load != .saturated { throw .noFix }
        // Any other epoch that is refused does end the run.
        let earlierRun = run.take()
        if load == .saturated { throw .saturatedLine }
        guard let fix = epoch.fix else { throw .noFix }
        let time = try Self.plausibleTime(of: fix, today: today)
        let offset = time - began.sinceStart
        let hasAdvanced = previous.map { time > $0 } ?? false
        previous = time
        guard var current = earlierRun, hasAdvanced,
            max(offset - current.offset, current.offset - offset) <= Self.tolerance
        else {
            run = SteadyRun(offset: offset, began: began)
            throw .unsteady
        }
        current.fixCount += 1
        let isProven = current.fixCount >= Self.leastFixes && began - current.began >= Self.leastSpan
        if isProven { current.offset += (offset - current.offset) / Self.smoothing }
        run = current
        guard isProven, load == .carried else { throw .unsteady }
        return time
    }

    /// Returns the fix's time since 1970, if it has a date that can be right.
    private static func plausibleTime(of fix: Fix, today: CalendarDate?) throws(Doubt) -> Duration {
        guard let date = fix.time.date, let milliseconds = fix.time.unixMilliseconds else { throw .noDate }
        guard !fix.isTimeUncertain, fix.time.millisecondOfDay < Timestamp.millisecondsPerDay else { throw .leapSeconds }
        guard date >= Release.date else { throw .beforeRelease(date) }
        let latestKnown = max(today ?? Release.date, Release.date)
        let yearsAhead = (date.daysSince1970 - latestKnown.daysSince1970) / 365
        let limit = fix.rollover == nil ? mostYearsAhead : mostYearsAheadIfCorrected
        guard yearsAhead < limit else { throw .farAhead(date) }
        return .milliseconds(milliseconds)
    }
}
