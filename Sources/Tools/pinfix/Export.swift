import PinfixExport
import PinfixLinux
import PinfixOptions
import PinfixSettings

extension Command {
    static let export: Command = Command(
        "export", summary: "Write a journal as GPX, GeoJSON or CSV", usage: ["gpx|geojson|csv [JOURNAL...] [-o FILE]"],
        details: """
            It reads the journal's rotated files too, or standard input for -. With no JOURNAL it reads the \
            service's. A damaged line is reported and skipped.

             pinfix export gpx /var/lib/pinfix/fixes.log --since 2026-12-24 -o trip.gpx
            """,
        options: [Option("output", letter: "o", .named("FILE"), help: "Write here and not to standard output.")]
            + Journey.options,
        operandCount: 1...Int.max, keywords: ExportFormat.allCases.map { $0.rawValue }, run: runExport)
}

private func runExport(_ arguments: Arguments) throws(Failure) -> ExitStatus {
    let format: ExportFormat = try Arguments.choice(arguments.operands[0], for: "The format")
    let named = Array(arguments.operands.dropFirst())
    let settings = try Settings(arguments)
    let journey = try Journey(named.isEmpty ? [settings.output] : named, arguments)
    try format.write(journey, to: try Output(path: arguments.value("output"), sparing: journey.paths))
    return .done
}

extension Journey {
    /// The options that `export` and `map` share.
    static let options: [Option] = [
        Option("since", .named("WHEN"), help: "Start at this date or time, in UTC: 2026-12-25 or 2026-12-25T08:00."),
        Option("until", .named("WHEN"), help: "End with this date or time. A date includes its whole day."),
        Option("gap", .named("SECONDS"), help: "Break a track at a longer pause than this. The default is 600."),
    ]

    init(_ journals: [String], _ arguments: Arguments) throws(Failure) {
        try self.init(
            journals: journals,
            window: try TimeWindow(since: arguments.value("since"), until: arguments.value("until")),
            gap: try arguments.number("gap", in: 0...1e9).map { .seconds($0) } ?? Self.defaultGap, warn: Console.warn)
    }
}
