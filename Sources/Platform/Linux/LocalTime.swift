import Geo
import Glibc

/// A moment as the clocks show it in the board's time zone, or in the one that `TZ` names.
package struct LocalTime: Equatable, Sendable {
    package let year: Int
    /// January is 1.
    package let month: Int
    package let day: Int
    /// Sunday is 0.
    package let weekday: Int
    package let hour: Int
    package let minute: Int

    private static let weekdays: [String] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"]
    private static let months: [String] = [
        "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
    ]

    /// Returns nil for a time with no date, because a zone's offset depends on the day.
    package init?(_ time: Timestamp) {
        guard let date = time.date else { return nil }
        // A leap second belongs to the minute that it ends.
        var seconds = Int(date.daysSince1970) * 86_400 + min(Int(time.millisecondOfDay) / 1000, 86_399)
        var parts = tm()
        // localtime_r alone reads the zone once, and would miss a change under a running service.
        tzset()
        guard localtime_r(&seconds, &parts) != nil else { return nil }
        year = Int(parts.tm_year) + 1900
        month = Int(parts.tm_mon) + 1
        day = Int(parts.tm_mday)
        weekday = Int(parts.tm_wday)
        hour = Int(parts.tm_hour)
        minute = Int(parts.tm_min)
    }

    /// Stops following changes of the board's time zone, which costs a system call for each time. Call it only in a
    /// command that soon ends, and before it starts a thread.
    package static func keepZone() { setenv("TZ", ":/etc/localtime", 0) }

    /// "Fri 25 Dec 09:13" for a moment in `thisYear`, and "Fri 25 Dec 2026 09:13" for any other.
    package func spelled(thisYear: Int?) -> String { "\(spelledDay(thisYear: thisYear)) \(spelledTime)" }

    /// "Fri 25 Dec" or "Sat  2 Jan" for a day in `thisYear`, and "Fri 25 Dec 2026" for any other.
    package func spelledDay(thisYear: Int?) -> String {
        let text = "\(Self.weekdays[weekday]) \(day < 10 ? " " : "")\(String(day)) \(Self.months[month - 1])"
        return year == thisYear ? text : "\(text) \(String(year))"
    }

    /// "Dec 2026".
    package var spelledMonth: String { "\(Self.months[month - 1]) \(String(year))" }

    /// "09:13".
    package var spelledTime: String {
        "\(hour < 10 ? "0" : "")\(String(hour)):\(minute < 10 ? "0" : "")\(String(minute))"
    }

    package var date: CalendarDate? { CalendarDate(year: year, month: month, day: day) }

    /// The moment at which the local clocks show `reading`.
    package static func moment(showing reading: Timestamp) -> Timestamp? {
        guard let (year, month, day) = reading.date?.parts else { return nil }
        var parts = tm()
        parts.tm_year = CInt(clamping: year - 1900)
        parts.tm_mon = CInt(month - 1)
        parts.tm_mday = CInt(day)
        parts.tm_hour = reading.millisecondOfDay / 3_600_000
        parts.tm_min = reading.millisecondOfDay / 60_000 % 60
        parts.tm_sec = reading.millisecondOfDay / 1000 % 60
        parts.tm_isdst = -1
        return Timestamp(unixMilliseconds: Int64(mktime(&parts)) * 1000 + Int64(reading.millisecondOfDay % 1000))
    }
}
