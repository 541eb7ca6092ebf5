import Geocoder
import PinfixControl
import PinfixExport
import PinfixJournal
import PinfixLinux
import PinfixLocation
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
        options: [
            Option("output", letter: "o", .named("FILE"), help: "Write here and not to standard output."),
            Option("excel", help: "Write a CSV that Excel opens with its accents, and its texts as text."),
        ] + Journey.options,
        operandCount: 1...Int.max, keywords: ExportFormat.allCases.map { $0.rawValue }
    ) { arguments throws(Failure) in
        let format: ExportFormat = try Arguments.choice(arguments.operands[0], for: "The format")
        guard format == .csv || !arguments.has("excel") else {
            throw Failure(.usage, "--excel is a kind of CSV.", remedy: "Drop it, or export csv.")
        }
        Drafts.removeOnInterruption()
        let journey = try Journey(Array(arguments.operands.dropFirst()), arguments, try Settings(arguments))
        let output = try Output(path: arguments.value("output"), sparing: journey.paths)
        try format.write(journey, to: output, isForExcel: arguments.has("excel"))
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
            .leaflet
        ],
        settings: ["index"], operandCount: 0...Int.max
    ) { arguments throws(Failure) in
        if !arguments.has("output"), Descriptor.standardOutput.isTerminal {
            throw Failure(.usage, "Name the page to write, such as -o map.html.")
        }
        Drafts.removeOnInterruption()
        let settings = try Settings(arguments)
        let journey = try Journey(arguments.operands, arguments, settings)
        var page = try MapPage(arguments, settings, warn: Console.warn)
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
            journals: settings.currentJournals(named: journals),
            window: try TimeWindow(since: arguments.value("since"), until: arguments.value("until")),
            gap: try arguments.number("gap", in: 0...1e9).map { .seconds($0) } ?? Self.defaultGap, warn: Console.warn)
    }
}

extension Option {
    static let leaflet: Option = Option(
        "leaflet", .named("DIR"), help: "Where Leaflet is. The default is \(MapPage.leafletFolder).")
}

extension MapPage {
    /// `warn` hears of each index that cannot be used.
    init(_ arguments: Arguments, _ settings: Settings, warn: (String) -> Void) throws(Failure) {
        let geocoder = Geocoder(indexPaths: settings.indexPaths)
        for problem in geocoder.indexes().compactMap({ $0.problem }) { warn(problem.message) }
        try self.init(geocoder: geocoder, leafletFolder: arguments.value("leaflet") ?? Self.leafletFolder)
        regions = settings.locator.regions
    }
}

extension Settings {
    /// The journals that a command names, or else the service's, which is first brought up to date.
    func currentJournals(named names: [String]) -> [String] {
        let paths = names.isEmpty ? [output] : names
        if let own = Files.resolved(output), paths.contains(where: { Files.resolved($0) == own }) {
            flushService().map(Console.warn)
        }
        return paths
    }

    /// Has a running service write the positions that it holds back. Returns a warning if it could not be asked.
    func flushService() -> String? {
        do throws(Failure) { _ = try ControlClient.ask(.flush, socket: socket) } catch {
            if error.status != .unavailable { return "The newest positions may be missing. \(error.message)" }
        }
        return nil
    }
}
