import PinfixExport
import PinfixJournal
import PinfixLinux
import PinfixOptions
import PinfixRecords
import PinfixSettings

extension Command {
    static let trips: Command = Command(
        "trips", summary: "List the trips in a journal", usage: ["[JOURNAL...] [--since WHEN]"],
        details: """
            Each line gives a trip's start and end in local time, its distance, the time spent moving, and the \
            addresses of both ends. A stop of five minutes ends a trip. With no JOURNAL, the service's journal is \
            read. The JOURNAL '-' is standard input.

             pinfix trips --since yesterday
            """,
        options: [
            Option(
                "since", .named("WHEN"),
                help: "Start at this local date or time: today, 2026-12-25 or 2026-12-25T08:00."),
            Option("until", .named("WHEN"), help: "End with this date or time. A date includes its whole day."),
            // This is not the `format` setting, so that people get readable lines even if the journal is kept in JSON.
            Option(
                "format", .named("FORM"),
                help: "'text' prints lines for people, and is the default. 'json' prints records."),
        ], operandCount: 0...Int.max
    ) { arguments throws(Failure) in
        let format: RecordFormat = try Arguments.choice(arguments.value("format") ?? "text", for: "--format")
        let window = try TimeWindow(since: arguments.value("since"), until: arguments.value("until"), isLocal: true)
        let journals = try Settings(arguments, despiteMistakes: Console.warn).currentJournals(named: arguments.operands)
        let list = try TripList(journals: journals, window: window, warn: Console.warn)
        for line in list.lines(format: format) { try Console.print(line) }
        return .done
    }
}
