import Geo
import PinfixLinux

/// How far the box's local time is ahead of UTC at the times that a page shows.
///
/// The page cannot ask the browser, which may be in another zone than the box.
struct ZoneOffsets {
    private static let minutesPerDay: Int64 = 1440

    /// The days in UTC that hold a time of the page.
    private var days: Set<CalendarDate> = []
    private var newestDay: CalendarDate?

    mutating func cover(_ time: Timestamp) {
        // Most times have the date of the one before, and need not be hashed.
        guard let day = time.date, day != newestDay else { return }
        days.insert(day)
        newestDay = day
    }

    /// Each time from which the offset differs from the one before, in order. Both are in seconds.
    var changes: [(time: Int, offset: Int)] {
        var changes: [(time: Int, offset: Int)] = []
        func note(minute: Int64) {
            let offset = Self.offset(atMinute: minute)
            if offset != changes.last?.offset { changes.append((Int(minute * 60), offset)) }
        }
        for day in days.sorted() {
            let first = Int64(day.daysSince1970) * Self.minutesPerDay
            let last = first + Self.minutesPerDay - 1
            note(minute: first)
            // The clocks change on few days, and only those are searched minute by minute.
            guard Self.offset(atMinute: last) != changes.last?.offset else { continue }
            for minute in first...last { note(minute: minute) }
        }
        return changes
    }

    /// `minute` counts from 1970.
    private static func offset(atMinute minute: Int64) -> Int {
        guard let local = LocalTime(Timestamp(unixMilliseconds: minute * 60_000)), let date = local.date else {
            return 0
        }
        let localMinute = Int64(date.daysSince1970) * minutesPerDay + Int64(local.hour * 60 + local.minute)
        return Int(localMinute - minute) * 60
    }
}
