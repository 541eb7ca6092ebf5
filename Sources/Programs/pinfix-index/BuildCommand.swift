import Geocoder
import PinfixIndexBuilder
import PinfixJournal
import PinfixLinux
import PinfixOptions
import PinfixSettings
import PinfixText

extension Command {
    static let build: Command = .indexBuild { arguments throws(Failure) in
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
