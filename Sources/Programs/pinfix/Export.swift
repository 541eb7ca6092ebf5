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
            A journal's rotated files are read too. With no JOURNAL, the service's journal is read. The JOURNAL \
            '-' is standard input. A damaged line is reported and skipped.

              pinfix export gpx /var/lib/pinfix/fixes.log --since 2026-12-24 -o trip.gpx
            """,
        options: [
            Option("output", letter: "o", .named("FILE"), help: "Write to this file instead of standard output."),
            .excel,
        ] + Journey.options,
        leading: ["output", "since", "until"], operandCount: 1...Int.max,
        keywords: ExportFormat.allCases.map { $0.rawValue }
    ) { arguments throws(Failure) in
        let format: ExportFormat = try Arguments.choice(arguments.operands[0], for: "The format")
        guard format == .csv || !arguments.has("excel") else {
            throw Failure(.usage, "--excel applies only to CSV.", remedy: "Leave it out, or export csv.")
        }
        Drafts.removeOnInterruption()
        let settings = try Settings(arguments, despiteMistakes: Console.warn)
        let journey = try Journey(Array(arguments.operands.dropFirst()), arguments, settings)
        let output = try Output(path: arguments.value("output"), sparing: journey.paths)
        try format.write(journey, to: output, isForExcel: arguments.has("excel"))
        return .done
    }

    static let map: Command = Command(
        "map", summary: "Draw a journal on a map page that works offline", usage: ["[JOURNAL...] -o PAGE"],
        details: """
            The map page is one HTML file with the streets of your indexes in it, and makes no network request. \
            With no JOURNAL, the service's journal is drawn. The JOURNAL '-' is standard input.

              pinfix map /var/lib/pinfix/fixes.log -o map.html
            """,
        options: [Option("output", letter: "o", .named("FILE"), help: "Write the map page to this file."), .leaflet]
            + Journey.options,
        settings: ["index", "units"], leading: ["output", "since", "until"], operandCount: 0...Int.max
    ) { arguments throws(Failure) in
        if !arguments.has("output"), Descriptor.standardOutput.isTerminal {
            throw Failure(
                .usage, "The map page is HTML, and standard output is a terminal.",
                remedy: "Name the page to write, such as -o map.html.")
        }
        Drafts.removeOnInterruption()
        var settings = try Settings(arguments, despiteMistakes: Console.warn)
        settings.addStoredRegions(warn: Console.warn)
        let journey = try Journey(arguments.operands, arguments, settings)
        var page = try MapPage(arguments, settings, warn: Console.warn)
        if let last = journey.paths.last, last != "-" {
            page.title = Files.name(of: last)
            let path = Files.resolved(last) ?? last
            if path != settings.output || settings.outputIsFlag { page.tagFlags = ["--output", path] }
        }
        // Moving a tag looks up its new address. That lookup should use the indexes that the map's streets came from.
        for flag in arguments.settings where flag.name == "config" || flag.name == "index" {
            page.tagFlags += ["--" + flag.name, Files.resolved(flag.value) ?? flag.value]
        }
        try page.write(journey, to: try Output(path: arguments.value("output"), sparing: journey.paths))
        return .done
    }
}

extension Journey {
    /// The options that `export` and `map` share.
    static let options: [Option] =
        TimeWindow.options + [
            Option(
                "gap", .named("SECONDS"),
                help: "End a track where no position came for longer than this. The default is 600.")
        ]

    init(_ journals: [String], _ arguments: Arguments, _ settings: Settings) throws(Failure) {
        let (paths, waiting) = settings.currentJournals(named: journals)
        let window = try TimeWindow(arguments, today: Today(journals: paths, waiting: waiting))
        try self.init(
            journals: paths, waiting: waiting, window: window,
            gap: try arguments.number("gap", in: 0...1e9).map { .seconds($0) } ?? Self.defaultGap, warn: Console.warn)
    }
}

extension Option {
    static let excel: Option = Option(
        "excel",
        help: "Write the CSV so that Excel keeps accents, and does not turn texts into numbers or dates.")
    static let leaflet: Option = Option.leaflet(defaultFolder: Leaflet.defaultFolder)
}

extension MapPage {
    /// `warn` is told about each index that cannot be used.
    init(_ arguments: Arguments, _ settings: Settings, warn: (String) -> Void) throws(Failure) {
        let geocoder = Geocoder(indexPaths: settings.indexPaths)
        for problem in geocoder.indexes().compactMap({ $0.problem }) { warn(problem.message) }
        self.init(geocoder: geocoder, leaflet: try Leaflet(folder: arguments.value("leaflet") ?? Leaflet.defaultFolder))
        regions = settings.locator.regions
        units = settings.units
    }
}

extension Settings {
    /// The journals that a command names, or the service's if it names none, and the records that wait for one of them.
    func currentJournals(named names: [String]) -> (paths: [String], waiting: WaitingRecords) {
        let paths = names.isEmpty ? [output] : names
        return (paths, waitingRecords(for: paths, warn: Console.warn))
    }
}
