/// A day of the Gregorian calendar, in UTC.
public struct CalendarDate: Hashable, Comparable, Sendable {
    /// Days since 1970-01-01.
    public let daysSince1970: Int32

    /// Creates the date that lies `daysSince1970` days after 1970-01-01.
    @inlinable public init(daysSince1970: Int32) { self.daysSince1970 = daysSince1970 }

    /// Creates a date, or returns nil if the years 1 to 9999 have no such day.
    @inlinable public init?(year: Int, month: Int, day: Int) {
        guard year >= 1, year <= 9999, month >= 1, month <= 12, day >= 1 else { return nil }
        guard day <= Self.length(ofMonth: month, in: year) else { return nil }
        // Years are counted from 1 March here, which puts the leap day at the end of a year.
        let wholeYears = month > 2 ? year : year - 1
        let monthsSinceMarch = (month + 9) % 12
        let dayOfYear = Self.daysSinceMarch(atStartOf: monthsSinceMarch) + day - 1
        let leapDays = wholeYears / 4 - wholeYears / 100 + wholeYears / 400
        daysSince1970 = Int32(truncatingIfNeeded: wholeYears * 365 + leapDays + dayOfYear - Self.daysBefore1970)
    }

    /// The year, the month from 1 and the day of the month from 1.
    public var parts: (year: Int, month: Int, day: Int) {
        // This is Neri and Schneider's method. Counted in quarters of a day, the mean lengths of a century (36,524.25
        // days) and of a year within a century (365.25 days) are whole numbers. Years are counted from 1 March.
        let quartersInCentury = 146_097
        let quartersInYear = 1461
        let quarters = 4 * (Int(daysSince1970) + Self.daysBefore1970) + 3
        let century = quarters / quartersInCentury
        // The OR moves the count to the last quarter of its day.
        let quartersOfCentury = (quarters % quartersInCentury) | 3
        let year = century * 100 + quartersOfCentury / quartersInYear
        let dayOfYear = quartersOfCentury % quartersInYear / 4
        // This is the inverse of `daysSinceMarch(atStartOf:)`.
        let monthsSinceMarch = (5 * dayOfYear + 2) / 153
        let day = dayOfYear - Self.daysSinceMarch(atStartOf: monthsSinceMarch) + 1
        // January and February belong to the next calendar year.
        return monthsSinceMarch < 10 ? (year, monthsSinceMarch + 3, day) : (year + 1, monthsSinceMarch - 9, day)
    }

    /// The days from 1 March of the year 0 to 1970-01-01.
    @inlinable static var daysBefore1970: Int { 719_468 }

    /// From March on, the lengths of the months repeat every five months, or 153 days: 31, 30, 31, 30, 31.
    @inlinable static func daysSinceMarch(atStartOf monthsSinceMarch: Int) -> Int { (153 * monthsSinceMarch + 2) / 5 }

    @inlinable static func length(ofMonth month: Int, in year: Int) -> Int {
        switch month {
        case 2:
            let isLeapYear = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)
            return isLeapYear ? 29 : 28
        case 4, 6, 9, 11: return 30
        default: return 31
        }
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
        var (days, milliseconds) = unixMilliseconds.quotientAndRemainder(dividingBy: Self.millisecondsPerDay)
        // Before 1970 the remainder is negative.
        if milliseconds < 0 {
            days -= 1
            milliseconds += Self.millisecondsPerDay
        }
        date = CalendarDate(daysSince1970: Int32(clamping: days))
        millisecondOfDay = Int32(milliseconds)
    }

    /// Milliseconds since 1970-01-01T00:00:00Z, or nil without a date.
    public var unixMilliseconds: Int64? {
        date.map { Int64($0.daysSince1970) * Self.millisecondsPerDay + Int64(millisecondOfDay) }
    }

    /// The time from `earlier` to this moment. If either lacks a date, they are taken to be within 12 hours.
    package func elapsed(since earlier: Timestamp) -> Duration { .milliseconds(milliseconds(since: earlier)) }

    /// The same as a whole number, which is much cheaper to compute with than a `Duration`.
    package func milliseconds(since earlier: Timestamp) -> Int64 {
        let day = Self.millisecondsPerDay
        let difference = Int64(millisecondOfDay) - Int64(earlier.millisecondOfDay)
        var days: Int64 = 0
        if let date, let start = earlier.date {
            days = Int64(date.daysSince1970) - Int64(start.daysSince1970)
        } else if difference >= day / 2 {
            days = -1
        } else if difference < -day / 2 {
            days = 1
        }
        var milliseconds = days * day + difference
        // If the first of the two moments is in a leap second, its day is one second longer.
        if days > 0, earlier.millisecondOfDay >= day { milliseconds += 1000 }
        if days < 0, millisecondOfDay >= day { milliseconds -= 1000 }
        return milliseconds
    }

    /// Returns a later moment. A time with no date wraps around at midnight, and still has no date.
    package func advanced(by duration: Duration) -> Timestamp {
        let start = unixMilliseconds ?? Int64(millisecondOfDay)
        var moved = Timestamp(unixMilliseconds: start + duration.wholeMilliseconds)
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
