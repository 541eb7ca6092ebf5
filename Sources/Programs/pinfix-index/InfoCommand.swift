import Geocoder
import PinfixIndexBuilder
import PinfixLinux
import PinfixOptions
import PinfixSettings
import PinfixText

extension Command {
    static let info: Command = .indexInfo { arguments throws(Failure) in
        let settings = try Settings(arguments)
        let paths = arguments.operands.isEmpty ? settings.indexPaths : arguments.operands
        let indexes = Geocoder(indexPaths: paths).indexes(verifying: true)
        guard !indexes.isEmpty else {
            throw Failure(
                .missingInput,
                "There is no index in \(paths.alternatives.printable).",
                remedy: "Make one with 'sudo pinfix index build'.")
        }
        var output = TextBuffer()
        for index in indexes { index.appendDescription(to: &output, format: settings.format) }
        try Console.drain(&output)
        let problems = indexes.compactMap { $0.problem }
        for problem in problems { Console.warn(problem.message) }
        return problems.first?.status ?? .done
    }
}
