/// A day of the Gregorian calendar, in UTC.
public struct CalendarDate: Hashable, Comparable, Sendable {
    /// Days since 1970-01-01.
    public let daysSince1970: Int32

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
