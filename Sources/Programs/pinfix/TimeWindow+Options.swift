import PinfixJournal
import PinfixLinux
import PinfixOptions

extension TimeWindow {
    /// The options of every command that reads a span of a journal.
    static let options: [Option] = [
        Option(
            "since", .named("WHEN"),
            help: "Start at this local date or time: today, yesterday, 2026-12, 2026-12-25 or 2026-12-25T08:00. "
                + "A Z at the end means UTC."),
        Option("until", .named("WHEN"), help: "End with this date or time. A day or a month is included whole."),
    ]

    init(_ arguments: Arguments, today: @autoclosure () -> Today) throws(Failure) {
        try self.init(
            since: arguments.value("since"), until: arguments.value("until"), today: today(), warn: Console.warn)
    }
}
