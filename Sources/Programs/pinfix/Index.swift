import Glibc
import PinfixLinux
import PinfixOptions

extension Command {
    /// Runs pinfix-index. That is a separate program, so that the service does not have to link an OpenStreetMap
    /// reader.
    static let index: Command = Command(
        "index", summary: "Build or describe an address index",
        usage: ["build EXTRACT [-o INDEX] [--bbox WEST,SOUTH,EAST,NORTH] [--language CODE]", "info [INDEX...]"],
        details: """
            build turns an OpenStreetMap extract (.osm.pbf, .osm, .osm.gz or .osm.bz2) into an index. info describes \
            indexes and checks them for damage. Both need the pinfix-index package.

              sudo pinfix index build liechtenstein-latest.osm.pbf
            """,
        operandCount: 0...Int.max, keywords: ["build", "info"], passesArgumentsOn: true
    ) { arguments throws(Failure) in
        let name = "pinfix-index"
        let beside = Files.programFolder.map { $0 + "/" + name }
        let program = beside.flatMap { Files.exists($0) ? $0 : nil } ?? name
        // execvp returns only if it fails.
        let error = withCStrings([name] + arguments.operands) { words in
            execvp(program, words)
            return Errno.last
        }
        let advice = "Install the pinfix-index package, or build the index on another machine and copy it here."
        guard error.isMissing else {
            throw Failure(.unavailable, "Cannot run \(program): \(error.reason).", remedy: advice)
        }
        guard arguments.operands.contains(where: { $0 == "--help" || $0 == "-h" }) else {
            throw Failure(.unavailable, "The program \(name) is not installed.", remedy: advice)
        }
        try Console.print(Program.pinfix.help(for: .index))
        return .done
    }
}
