import Geo

/// A usable fix, with the time by which speeds and durations are measured.
package struct TimedFix {
    /// If the receiver's clock advances by more than this between two fixes, it may have jumped.
    private static let longestStep: Duration = .seconds(10)

    let place: Coordinate
    package let at: Instant
    private let stated: Timestamp
    private let receivedAt: Instant

    /// The time since `previous` is taken from the receiver's clock, because the port may deliver fixes in bunches.
    /// If that clock has jumped or stood still, the times of arrival are used.
    package init(_ fix: Fix, receivedAt: Instant, after previous: TimedFix?) {
        place = fix.coordinate
        stated = fix.time
        self.receivedAt = receivedAt
        guard let previous else {
            at = receivedAt
            return
        }
        let step = fix.time.elapsed(since: previous.stated)
        let isOrdinary = step > .zero && step <= Self.longestStep
        at = previous.at + (isOrdinary ? step : receivedAt - previous.receivedAt)
    }
}
