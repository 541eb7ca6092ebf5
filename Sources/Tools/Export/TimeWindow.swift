import Geo
import PinfixJournal
import PinfixLinux
import PinfixRecords
import PinfixText

/// The span of time that `--since` and `--until` choose. Both ends belong to it.
package struct TimeWindow: Equatable, Sendable {
    private var first: Int64?
    private var last: Int64?

    /// Each is a date, which stands for its whole day, or a time. With no offset they are in UTC, unless `isLocal`.
    /// `today` and `yesterday` are always local days.
    package init(since: String? = nil, until: String? = nil, isLocal: Bool = false) throws(Failure) {
        if let since { first = try Self.milliseconds(since, option: "--since", isEnd: false, isLocal: isLocal) }
        if let until { last = try Self.milliseconds(until, option: "--until", isEnd: true, isLocal: isLocal) }
        if let first, let last, first > last {
            throw Failure(.usage, "--since is later than --until, which leaves nothing.", remedy: "Swap them.")
        }
    }

    package var isUnbounded: Bool { first == nil && last == nil }

    package mutating func dropStart() { first = nil }

    /// A time with no date lies in no bounded window.
    package func contains(_ time: Timestamp) -> Bool { touches(from: time, to: time) }

    func touches(from start: Timestamp, to end: Timestamp) -> Bool {
        guard let start = start.unixMilliseconds, let end = end.unixMilliseconds else { return isUnbounded }
        return end >= first ?? .min && start <= last ?? .max
    }

    private static func milliseconds(_ text: String, option: String, isEnd: Bool, isLocal: Bool) throws(Failure)
        -> Int64
    {
        let word = text.trimmed.asciiLowercased
        let daysAgo = ["today", "yesterday"].firstIndex(of: word)
        var day = CalendarDate(iso8601: ArraySlice(word.utf8))
        if let daysAgo, let today = LocalTime(Timestamp(unixMilliseconds: Clocks.wall.wholeMilliseconds))?.date {
            day = CalendarDate(daysSince1970: today.daysSince1970 - Int32(daysAgo))
        }
        let intoDay = isEnd ? Int32(Timestamp.millisecondsPerDay - 1) : 0
        var time = day.map { Timestamp(date: $0, millisecondOfDay: intoDay) } ?? Timestamp(iso8601: text.trimmed)
        let hasZone = word.utf8.dropFirst(10).contains { "z+-".utf8.contains($0) }
        if daysAgo != nil || isLocal && !hasZone { time = time.flatMap(LocalTime.moment(showing:)) }
        guard let moment = time?.unixMilliseconds else {
            let examples = "today, 2026-12-25, 2026-12-25T08:00 or 2026-12-25T09:00+01:00"
            throw Failure(.usage, "\(option) takes a date or time such as \(examples), not \(text.cited).")
        }
        return moment
    }
}
