import Geo
import PinfixLinux
import PinfixRecords
import PinfixText

/// The span of time that `--since` and `--until` choose. Both ends belong to it.
package struct TimeWindow: Equatable, Sendable {
    private enum End: String {
        case since = "--since"
        case until = "--until"
    }

    /// In milliseconds since 1970. Nil leaves that end open.
    private var first: Int64?
    private var last: Int64?

    /// Each end is a time, or a date, which stands for its whole day. With no offset it is in UTC, unless `isLocal`.
    /// `today` and `yesterday` are always local days.
    package init(since: String? = nil, until: String? = nil, isLocal: Bool = false) throws(Failure) {
        if let since { first = try Self.milliseconds(since, at: .since, isLocal: isLocal) }
        if let until { last = try Self.milliseconds(until, at: .until, isLocal: isLocal) }
        if let first, let last, first > last {
            throw Failure(.usage, "--since is later than --until, which leaves nothing.", remedy: "Swap them.")
        }
    }

    /// The first moment of the window, which is where a `JournalReader` may start.
    package var start: Timestamp? { first.map { Timestamp(unixMilliseconds: $0) } }

    package var isUnbounded: Bool { first == nil && last == nil }

    package mutating func dropStart() { first = nil }

    /// A time with no date lies only in an unbounded window.
    package func contains(_ time: Timestamp) -> Bool { touches(from: time, to: time) }

    /// Whether any moment from `start` to `end` lies in the window.
    package func touches(from start: Timestamp, to end: Timestamp) -> Bool {
        guard let start = start.unixMilliseconds, let end = end.unixMilliseconds else { return isUnbounded }
        return end >= (first ?? .min) && start <= (last ?? .max)
    }

    private static func milliseconds(_ text: String, at end: End, isLocal: Bool) throws(Failure) -> Int64 {
        let word = text.trimmed.asciiLowercased
        let relativeDay = day(named: word)
        var time = Timestamp(iso8601: text.trimmed)
        if let day = relativeDay ?? CalendarDate(iso8601: ArraySlice(word.utf8)) {
            let lastMillisecond = Int32(Timestamp.millisecondsPerDay - 1)
            time = Timestamp(date: day, millisecondOfDay: end == .since ? 0 : lastMillisecond)
        }
        let afterDate = word.utf8.dropFirst("2026-12-25".utf8.count)
        let hasOffset = afterDate.contains { "z+-".utf8.contains($0) }
        if relativeDay != nil || (isLocal && !hasOffset) { time = time.flatMap(LocalTime.moment(showing:)) }
        guard let moment = time?.unixMilliseconds else {
            let examples = "today, 2026-12-25, 2026-12-25T08:00 or 2026-12-25T09:00+01:00"
            throw Failure(.usage, "\(end.rawValue) takes a date or time such as \(examples), not \(text.cited).")
        }
        return moment
    }

    /// The local date of `today` or `yesterday`. Nil for any other word.
    private static func day(named word: String) -> CalendarDate? {
        guard let daysAgo = ["today", "yesterday"].firstIndex(of: word), let today = LocalTime.now?.date else {
            return nil
        }
        return CalendarDate(daysSince1970: today.daysSince1970 - Int32(daysAgo))
    }
}
