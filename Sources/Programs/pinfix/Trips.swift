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
            Each line gives a trip's local times, its distance, its time moving, and where it began and ended. \
            A stop of five minutes ends a trip. With no JOURNAL it reads the service's; - is standard input.

             pinfix trips --since yesterday
            """,
        options: [
            Option("since", .named("WHEN"), help: "Start here, in local time: today, 2026-12-25 or 2026-12-25T08:00."),
            Option("until", .named("WHEN"), help: "End with this date or time. A date includes its whole day."),
            // Its own option, so that a journal kept in JSON still gives lines for people.
            Option("format", .named("FORM"), help: "text, for people, or json. The default is text."),
        ], operandCount: 0...Int.max
    ) { arguments throws(Failure) in
        let format: RecordFormat = try Arguments.choice(arguments.value("format") ?? "text", for: "--format")
        let span = try TimeWindow(since: arguments.value("since"), until: arguments.value("until"), isLocal: true)
        let journals = try Settings(arguments, despiteMistakes: Console.warn).currentJournals(named: arguments.operands)
        let journey = try Journey(journals: journals, window: try TimeWindow(), warn: Console.warn)
        if try journey.printTrips(touching: span, format: format) == 0 {
            Console.warn(span.isUnbounded ? "There is no trip yet." : "There is no trip in that span of time.")
        }
        return .done
    }
}
