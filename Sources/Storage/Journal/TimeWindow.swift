import Geo
import PinfixLinux
import PinfixRecords
import PinfixText

/// The span of time that `--since` and `--until` choose. Both ends belong to it.
package struct TimeWindow: Equatable, Sendable {
    /// In milliseconds since 1970. Nil leaves that end open.
    private var first: Int64?
    private var last: Int64?

    /// A window with no ends.
    package init() {}

    /// Each end is a time, or a day, a month or a year, which is then included whole. It is local unless it ends in Z
    /// or is a time with an offset. `warn` is told if an end depends on a `today` that is in doubt.
    ///
    /// Finding `today` may read a journal, so it is done only if an end depends on it.
    package init(since: String?, until: String?, today findToday: @autoclosure () -> Today, warn: (String) -> Void)
        throws(Failure)
    {
        let isRelative = [since, until].contains { $0.flatMap(Self.daysAgo) != nil }
        let today = isRelative ? findToday() : nil
        if let since { first = try Self.span(since, for: "--since", today: today).first }
        if let until { last = try Self.span(until, for: "--until", today: today).last }
        if let doubt = today?.doubt { warn(doubt) }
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
}

// What users may write for one end.
extension TimeWindow {
    /// The first and the last millisecond that a text stands for.
    private typealias Span = (first: Int64, last: Int64)

    private static func span(_ text: String, for flag: String, today: Today?) throws(Failure) -> Span {
        let word = text.trimmed.asciiLowercased
        guard let span = span(ofDays: word, today: today) ?? span(ofTime: word) else {
            throw Failure(
                .usage, "\(flag) takes a date or time such as today, 2026-12 or 2026-12-25T08:00, not \(text.cited).",
                remedy: "It is local time. For UTC, add a Z: 2026-12-25Z.")
        }
        return span
    }

    private static func span(ofTime word: String) -> Span? {
        let afterDate = word.utf8.dropFirst("2026-12-25".utf8.count)
        let hasOffset = afterDate.contains { "z+-".utf8.contains($0) }
        guard let time = Timestamp(iso8601: word), let moment = milliseconds(at: time, isLocal: !hasOffset) else {
            return nil
        }
        return (moment, moment)
    }

    /// The days end where the next day begins. That is right also for a day on which the clocks change.
    private static func span(ofDays word: String, today: Today?) -> Span? {
        let isUTC = word.hasSuffix("z")
        var days = days(in: isUTC ? String(word.dropLast()) : word)
        if let daysAgo = daysAgo(word), let day = today?.date?.advanced(byDays: -daysAgo) { days = (day, day) }
        guard let days,
            let start = milliseconds(at: days.first.midnight, isLocal: !isUTC),
            let end = milliseconds(at: days.last.advanced(byDays: 1).midnight, isLocal: !isUTC)
        else { return nil }
        return (start, end - 1)
    }

    /// The first and the last day of `2026-12-25`, `2026-12` or `2026`.
    private static func days(in word: String) -> (first: CalendarDate, last: CalendarDate)? {
        func date(_ ending: String) -> CalendarDate? { CalendarDate(iso8601: ArraySlice((word + ending).utf8)) }
        if let day = date("") { return (day, day) }
        if let first = date("-01"), let last = date("-31") ?? date("-30") ?? date("-29") ?? date("-28") {
            return (first, last)
        }
        if let first = date("-01-01"), let last = date("-12-31") { return (first, last) }
        return nil
    }

    /// 0 for `today`, 1 for `yesterday`, and nil for any other text.
    private static func daysAgo(_ text: String) -> Int? {
        ["today", "yesterday"].firstIndex(of: text.trimmed.asciiLowercased)
    }

    private static func milliseconds(at reading: Timestamp, isLocal: Bool) -> Int64? {
        (isLocal ? LocalTime.moment(showing: reading) : reading)?.unixMilliseconds
    }
}

extension CalendarDate {
    package var midnight: Timestamp { Timestamp(date: self, millisecondOfDay: 0) }

    func advanced(byDays days: Int) -> CalendarDate {
        CalendarDate(daysSince1970: daysSince1970 + Int32(days))
    }
}
