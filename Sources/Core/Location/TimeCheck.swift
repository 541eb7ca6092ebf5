import Geo

/// Decides when a receiver's time may set a clock. A wrong clock does more harm than none, so it asks more than a fix.
package struct TimeCheck: Sendable {
    /// Why an epoch's time is not used.
    package enum Doubt: Error, Equatable, Sendable {
        case noFix, noDate
        /// The receiver has yet to learn the leap seconds, or is in one.
        case leapSeconds
        case beforeRelease(CalendarDate)
        case farAhead(CalendarDate)
        case unsteady
    }

    /// How far a date may lie past both the release and the system's. A fault in the week's number moves a date by 19.6
    /// years, and a date that had to be corrected for one may be an old log's.
    private static let mostYearsAhead: (stated: Int32, corrected: Int32) = (15, 5)
    /// The receiver's clock must keep within `tolerance` of the monotonic one for this many fixes, and this long.
    private static let proof: (fixes: Int, span: Duration) = (4, .milliseconds(2900))
    private static let tolerance: Duration = .milliseconds(250)

    /// The receiver's time less the monotonic clock's, since it has held.
    private var run: (lead: Duration, since: Instant, fixes: Int)?
    private var previous: Duration?

    package init() {}

    /// The time since 1970 at the instant when the epoch `began` to arrive. `today` is by the system's clock.
    package mutating func time(of epoch: Epoch, began: Instant, today: CalendarDate?) throws(Doubt) -> Duration {
        // Another instrument on the line makes such epochs between two fixes.
        if epoch.refusal == .noSentence { throw .noFix }
        let earlier = run.take()
        guard let fix = epoch.fix else { throw .noFix }
        guard let date = fix.time.date, let milliseconds = fix.time.unixMilliseconds else { throw .noDate }
        guard !fix.isTimeUncertain, fix.time.millisecondOfDay < Timestamp.millisecondsPerDay else { throw .leapSeconds }
        guard date >= CalendarDate.release else { throw .beforeRelease(date) }
        let years = fix.rollover == nil ? Self.mostYearsAhead.stated : Self.mostYearsAhead.corrected
        guard
            (date.daysSince1970 - max(today ?? CalendarDate.release, CalendarDate.release).daysSince1970) / 365 < years
        else {
            throw .farAhead(date)
        }
        let time = Duration.milliseconds(milliseconds)
        let lead = time - began.sinceStart
        defer { previous = time }
        guard let earlier, time > previous ?? time, max(lead - earlier.lead, earlier.lead - lead) <= Self.tolerance
        else {
            run = (lead, began, 1)
            throw .unsteady
        }
        let isProven = earlier.fixes + 1 >= Self.proof.fixes && began - earlier.since >= Self.proof.span
        // The board's crystal drifts, so a lead that has been proven follows the receiver slowly.
        run = (isProven ? earlier.lead + (lead - earlier.lead) / 64 : earlier.lead, earlier.since, earlier.fixes + 1)
        guard isProven else { throw .unsteady }
        return time
    }
}
