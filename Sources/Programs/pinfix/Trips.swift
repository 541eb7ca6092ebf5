import PinfixExport
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixSettings
import PinfixStatusView

extension Command {
    static let trips: Command = Command(
        "trips", summary: "List the trips in a journal",
        usage: ["[JOURNAL...] [--since WHEN] [--by day|month] [--format text|csv|json]"],
        details: """
            Each line gives a trip's start and end in local time, its distance, the time spent moving, and the \
            region or address at both ends. With no JOURNAL, the service's journal is read. The JOURNAL '-' is \
            standard input.

              pinfix trips --since yesterday
              pinfix trips --since 2026-11 --until 2026-11 --format csv > november.csv
            """,
        options: TimeWindow.options + [
            Option("by", .oneOf(Period.allCases.map { $0.rawValue }), help: "Print the totals of each day or month."),
            Option("stop", .named("DURATION"), help: "A halt this long ends a trip, such as 90s. The default is 5min."),
            // This is not the `format` setting, so that people get readable lines even if the journal is kept in JSON.
            Option(
                "format", .oneOf(TripFormat.allCases.map { $0.rawValue }),
                help: "Lines for people, which is the default, rows for a spreadsheet, or records."),
            .excel,
        ], settings: ["units"], leading: ["since", "until", "by", "format"], operandCount: 0...Int.max, run: runTrips)
}

private enum TripFormat: String, CaseIterable {
    case text, csv, json
}

/// What `--stop` takes, in seconds. A shorter rest does not count as a halt, and the longest is a week.
private let stopRange: ClosedRange<Double> = 20...604_800

private func runTrips(_ arguments: Arguments) throws(Failure) -> ExitStatus {
    let format: TripFormat = try Arguments.choice(arguments.value("format") ?? "text", for: "--format")
    guard format == .csv || !arguments.has("excel") else {
        throw Failure(.usage, "--excel applies only to CSV.", remedy: "Leave it out, or add --format csv.")
    }
    var period: Period?
    if let word = arguments.value("by") { period = try Arguments.choice(word, for: "--by") as Period }
    let stop = try arguments.duration("stop", in: stopRange)
    var settings = try Settings(arguments, despiteMistakes: Console.warn)
    settings.addStoredRegions(warn: Console.warn)
    let (journals, waiting) = settings.currentJournals(named: arguments.operands)
    let today = Today(journals: journals, waiting: waiting)
    let window = try TimeWindow(arguments, today: today)
    var list = try TripList(journals: journals, waiting: waiting, window: window, stop: stop, warn: Console.warn)
    if format == .csv || period != nil { list.dropTripsThatBeganEarlier() }
    let logbook = Logbook(list, regions: settings.locator.regions, units: settings.units)
    switch format {
    case .text:
        let columns = Descriptor.standardOutput.isTerminal ? WindowSize.current.columns : nil
        for line in logbook.lines(by: period, thisYear: today.year, columns: columns) { try Console.print(line) }
    case .json:
        for line in logbook.jsonLines(by: period) { try Console.print(line) }
    case .csv:
        try logbook.writeCSV(by: period, to: try Output(path: nil, sparing: []), isForExcel: arguments.has("excel"))
    }
    return .done
}
