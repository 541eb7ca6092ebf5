/// A moment in UTC. Some receivers state the time of day and no date.
public struct Timestamp: Hashable, Sendable {
    /// The day, if it is known.
    public var date: CalendarDate?
    /// Milliseconds since midnight. A leap second runs from 86,400,000 to 86,400,999.
    public var millisecondOfDay: Int32

    /// Creates a moment from its day, if known, and its time of day.
    @inlinable public init(date: CalendarDate?, millisecondOfDay: Int32) {
        self.date = date
        self.millisecondOfDay = millisecondOfDay
    }

    package static let millisecondsPerDay: Int64 = 86_400_000

    package init(unixMilliseconds: Int64) {
        let remainder = unixMilliseconds % Self.millisecondsPerDay
        let days = unixMilliseconds / Self.millisecondsPerDay - (remainder < 0 ? 1 : 0)
        date = CalendarDate(daysSince1970: Int32(clamping: days))
        millisecondOfDay = Int32(remainder < 0 ? remainder + Self.millisecondsPerDay : remainder)
    }

    /// Milliseconds since 1970-01-01T00:00:00Z, or nil without a date.
    public var unixMilliseconds: Int64? {
        date.map { Int64($0.daysSince1970) * Self.millisecondsPerDay + Int64(millisecondOfDay) }
    }

    /// The time from `earlier` to this moment. Without both dates it takes the shorter way round midnight.
    package func elapsed(since earlier: Timestamp) -> Duration {
        if let end = unixMilliseconds, let start = earlier.unixMilliseconds { return .milliseconds(end - start) }
        let day = Self.millisecondsPerDay
        let difference = Int64(millisecondOfDay) - Int64(earlier.millisecondOfDay)
        return .milliseconds((difference + day + day / 2) % day - day / 2)
    }

    package func advanced(by duration: Duration) -> Timestamp {
        var moved = Timestamp(
            unixMilliseconds: (unixMilliseconds ?? Int64(millisecondOfDay)) + duration.wholeMilliseconds)
        if date == nil { moved.date = nil }
        return moved
    }
}
