import Geo
import PinfixLinux
import PinfixText

/// The span of time that `--since` and `--until` choose. Both ends belong to it.
package struct TimeWindow: Equatable, Sendable {
    private var first: Int64?
    private var last: Int64?

    /// Each is a date or a time, in UTC unless it has an offset. A date stands for its whole day.
    package init(since: String? = nil, until: String? = nil) throws(Failure) {
        if let since { first = try Self.milliseconds(since, option: "--since", intoDay: 0) }
        if let until {
            last = try Self.milliseconds(until, option: "--until", intoDay: Timestamp.millisecondsPerDay - 1)
        }
        if let first, let last, first > last {
            throw Failure(.usage, "--since is later than --until, which leaves nothing. Swap them.")
        }
    }

    var isUnbounded: Bool { first == nil && last == nil }

    /// A time with no date lies in no bounded window.
    package func contains(_ time: Timestamp) -> Bool {
        guard let moment = time.unixMilliseconds else { return isUnbounded }
        return moment >= first ?? .min && moment <= last ?? .max
    }

    private static func milliseconds(_ text: String, option: String, intoDay: Int64) throws(Failure) -> Int64 {
        let time =
            CalendarDate(iso8601: ArraySlice(text.trimmed.utf8)).map {
                Timestamp(date: $0, millisecondOfDay: Int32(intoDay))
            }
            ?? Timestamp(iso8601: text.trimmed)
        guard let moment = time?.unixMilliseconds else {
            let examples = "2026-12-25, 2026-12-25T08:00 or 2026-12-25T09:00+01:00"
            throw Failure(.usage, "\(option) takes a date or time such as \(examples), not \(text.cited).")
        }
        return moment
    }
}
