import Geocoder
import PinfixExport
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
        operandCount: 1...Int.max, keywords: ExportFormat.allCases.map { $0.rawValue }
    ) { arguments throws(Failure) in
        let format: ExportFormat = try Arguments.choice(arguments.operands[0], for: "The format")
        let journey = try Journey(Array(arguments.operands.dropFirst()), arguments, try Settings(arguments))
        try format.write(journey, to: try Output(path: arguments.value("output"), sparing: journey.paths))
        return .done
    }

    static let map: Command = Command(
        "map", summary: "Draw a journal on a map that works offline", usage: ["[JOURNAL...] -o PAGE"],
        details: """
            The page is one HTML file with the streets of your indexes in it, and makes no network request. \
            With no JOURNAL it draws the service's; - is standard input.

             pinfix map /var/lib/pinfix/fixes.log -o map.html
            """,
        options: [Option("output", letter: "o", .named("FILE"), help: "Write the page here.")] + Journey.options + [
            Option("leaflet", .named("DIR"), help: "Where Leaflet is. The default is \(MapPage.leafletFolder).")
        ],
        settings: ["index"], operandCount: 0...Int.max
    ) { arguments throws(Failure) in
        if !arguments.has("output"), Descriptor.standardOutput.isTerminal {
            throw Failure(.usage, "Name the page to write, such as -o map.html.")
        }
        let settings = try Settings(arguments)
        let journey = try Journey(arguments.operands, arguments, settings)
        let geocoder = Geocoder(indexPaths: settings.indexPaths)
        for problem in geocoder.indexes().compactMap({ $0.problem }) { Console.warn(problem.message) }

        var page = try MapPage(geocoder: geocoder, leafletFolder: arguments.value("leaflet") ?? MapPage.leafletFolder)
        page.regions = settings.locator.regions
        if let last = journey.paths.last, last != "-" {
            page.title = Files.name(of: last)
            let path = Files.resolved(last) ?? last
            if path != settings.output { page.tagFlags = ["--output", path] }
        }
        // The address follows a moved tag, and should come from the indexes that the streets came from.
        for flag in arguments.settings where flag.name == "config" || flag.name == "index" {
            page.tagFlags += ["--" + flag.name, Files.resolved(flag.value) ?? flag.value]
        }
        try page.write(journey, to: try Output(path: arguments.value("output"), sparing: journey.paths))
        return .done
    }
}

extension Journey {
    /// The options that `export` and `map` share.
    static let options: [Option] = [
        Option("since", .named("WHEN"), help: "Start at this date or time, in UTC: 2026-12-25 or 2026-12-25T08:00."),
        Option("until", .named("WHEN"), help: "End with this date or time. A date includes its whole day."),
        Option("gap", .named("SECONDS"), help: "Break a track at a longer pause than this. The default is 600."),
    ]

    init(_ journals: [String], _ arguments: Arguments, _ settings: Settings) throws(Failure) {
        try self.init(
            journals: journals.isEmpty ? [settings.output] : journals,
            window: try TimeWindow(since: arguments.value("since"), until: arguments.value("until")),
            gap: try arguments.number("gap", in: 0...1e9).map { .seconds($0) } ?? Self.defaultGap, warn: Console.warn)
    }
}
