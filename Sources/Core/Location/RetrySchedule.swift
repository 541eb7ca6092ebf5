import Geo

/// The retries of a boot search: pauses that double from 1 to 15 minutes.
struct RetrySchedule {
    private static let longestPause: Duration = .seconds(900)

    /// Nil while a search runs.
    private(set) var next: Instant?
    private var pause: Duration = .seconds(60)
    private var lastFailure: SearchFailure?

    mutating func searchBegan() { next = nil }

    /// Plans the next try, and says whether this failure differs from the one before.
    mutating func failed(with failure: SearchFailure, at now: Instant) -> Bool {
        next = now + pause
        pause = min(pause * 2, Self.longestPause)
        defer { lastFailure = failure }
        // The count of satellites changes by the minute, and is no news.
        if case .noSignal = failure, case .noSignal? = lastFailure { return false }
        return failure != lastFailure
    }
}
