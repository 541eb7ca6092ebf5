import Geocoder
import PinfixIndexBuilder
import PinfixJournal
import PinfixLinux
import PinfixOptions
import PinfixSettings
import PinfixText

extension Command {
    static let build: Command = Command(
        "build", summary: "Turn an OpenStreetMap extract into an address index", usage: ["MAP [-o INDEX]"],
        details: """
            MAP is an .osm.pbf, .osm, .osm.gz or .osm.bz2 file. An index that is already there is replaced only once \
            the new one is complete, and a running service picks it up. Scratch files go in the index's folder.
             pinfix index build liechtenstein-latest.osm.pbf
             pinfix index build switzerland-latest.osm.pbf --bbox 8.4,47.3,8.7,47.5 -o zurich.pinfix
            """,
        options: [
            Option(
                "output", letter: "o", .named("PATH"),
                help: "The index file to write, or a folder to write it in. The default is the first 'index' setting."),
            Option("bbox", .named("WEST,SOUTH,EAST,NORTH"), help: "Keep only this area, in degrees."),
            Option("language", .named("CODE"), help: "Prefer names in this language, such as en."),
        ],
        operandCount: 1...1
    ) { arguments throws(Failure) in
        Drafts.removeOnInterruption()
        let input = arguments.operands[0]
        var place = arguments.value("output") ?? Geocoder.defaultFolder
        if !arguments.has("output"), let configured = try Settings(arguments).indexPaths.first { place = configured }
        var build = IndexBuild(input: input, output: try IndexBuild.outputPath(for: input, at: place))
        try JournalFiles.refuseToReplace(build.output)
        if let text = arguments.value("bbox") { build.area = try IndexBuild.area(parsing: text) }
        if let text = arguments.value("language") { build.language = try IndexBuild.language(parsing: text) }

        let bar = ProgressBar()
        defer { bar.clear() }
        let (header, warning) = try build.run(report: bar.show)
        bar.clear()
        if let warning { Console.warn(warning) }
        let seconds = bar.elapsedSeconds.spelled(decimals: 1)
        try Console.print("Wrote \(build.output.printable): \(header.summary), in \(seconds) s.")
        return .done
    }
}
