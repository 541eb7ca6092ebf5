/// A day of the Gregorian calendar, in UTC.
public struct CalendarDate: Hashable, Comparable, Sendable {
    /// Days since 1970-01-01.
    public let daysSince1970: Int32

    /// The day of this release of pinfix, 2026-12-25. No live fix can be older. Move it on with each release.
    package static var release: CalendarDate { CalendarDate(daysSince1970: 20_812) }

    /// Creates the date that lies `daysSince1970` days after 1970-01-01.
    @inlinable public init(daysSince1970: Int32) { self.daysSince1970 = daysSince1970 }

    /// Creates a date, or returns nil if the years 1 to 9999 have no such day.
    @inlinable public init?(year: Int, month: Int, day: Int) {
        guard year >= 1, year <= 9999, month >= 1, month <= 12, day >= 1 else { return nil }
        let isLeapYear: Bool = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)
        let monthLength: Int = month == 2 ? (isLeapYear ? 29 : 28) : 30 + (month + month / 8) % 2
        guard day <= monthLength else { return nil }
        // Counting years from March puts the leap day last.
        let years: Int = month > 2 ? year : year - 1
        let dayOfYear: Int = (153 * ((month + 9) % 12) + 2) / 5 + day - 1
        let leapDays: Int = years / 4 - years / 100 + years / 400
        daysSince1970 = Int32(truncatingIfNeeded: years * 365 + leapDays + dayOfYear - 719_468)
    }

    /// The year, the month from 1 and the day of the month from 1.
    public var parts: (year: Int, month: Int, day: Int) {
        let quarterDays = 4 * (Int(daysSince1970) + 719_468) + 3
        let century = quarterDays / 146_097
        let quarterDaysOfCentury = quarterDays % 146_097 | 3
        let years = century * 100 + quarterDaysOfCentury / 1461
        let dayOfYear = quarterDaysOfCentury % 1461 / 4
        let monthsFromMarch = (5 * dayOfYear + 2) / 153
        let day = dayOfYear - (153 * monthsFromMarch + 2) / 5 + 1
        return monthsFromMarch < 10 ? (years, monthsFromMarch + 3, day) : (years + 1, monthsFromMarch - 9, day)
    }

    /// Whether `left` is the earlier day.
    public static func < (left: CalendarDate, right: CalendarDate) -> Bool { left.daysSince1970 < right.daysSince1970 }
}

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
        let day = Self.millisecondsPerDay
        let difference = Int64(millisecondOfDay) - Int64(earlier.millisecondOfDay)
        var days: Int64 = difference >= day / 2 ? -1 : difference < -day / 2 ? 1 : 0
        if let date, let start = earlier.date { days = Int64(date.daysSince1970) - Int64(start.daysSince1970) }
        // A leap second shows that its day is a second longer.
        let firstDayIsLong = days != 0 && (days > 0 ? earlier : self).millisecondOfDay >= day
        return .milliseconds(days * day + difference + (firstDayIsLong ? days.signum() * 1000 : 0))
    }

    package func advanced(by duration: Duration) -> Timestamp {
        var moved = Timestamp(
            unixMilliseconds: (unixMilliseconds ?? Int64(millisecondOfDay)) + duration.wholeMilliseconds)
        if date == nil { moved.date = nil }
        return moved
    }
}

/// A reading of a clock that never jumps: the monotonic clock, or a replayed log's own time.
package struct Instant: Hashable, Comparable, Sendable {
    package var sinceStart: Duration

    package init(sinceStart: Duration) { self.sinceStart = sinceStart }

    package static let zero: Instant = Instant(sinceStart: .zero)

    package static func < (left: Instant, right: Instant) -> Bool { left.sinceStart < right.sinceStart }
    package static func - (left: Instant, right: Instant) -> Duration { left.sinceStart - right.sinceStart }
    package static func + (left: Instant, right: Duration) -> Instant { Instant(sinceStart: left.sinceStart + right) }

    /// The earlier of two deadlines, either of which may be absent.
    package static func earliest(_ first: Instant?, _ second: Instant?) -> Instant? {
        guard let first, let second else { return first ?? second }
        return min(first, second)
    }
}

extension Duration {
    package var inSeconds: Double { Double(components.seconds) + Double(components.attoseconds) / 1e18 }

    package var wholeMilliseconds: Int64 { components.seconds * 1000 + components.attoseconds / 1_000_000_000_000_000 }
}
