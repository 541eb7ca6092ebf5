import PinfixControl
import PinfixEngine
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixRecords
import PinfixSettings
import PinfixText

extension Command {
    static let last: Command = Command(
        "last", summary: "Print the newest stored fix with its age", usage: ["[JOURNAL]"],
        details: "The fix is stale after 15 s, and always if it is from an earlier boot. The service need not run.",
        settings: ["output", "format"], operandCount: 0...1
    ) { arguments throws(Failure) in
        let settings = try Settings(arguments, despiteMistakes: Console.warn)
        let path = arguments.operands.first ?? settings.output
        guard var record = try JournalEnd(path).lastPositionRecord else {
            do { _ = try Files.status(path) } catch {
                throw Failure(
                    .missingInput,
                    "There is no journal at \(path.printable).", remedy: "Start the service, or name one with --output."
                )
            }
            if let problem = JournalReader.findEncodingProblem(in: path) { throw Failure(.badData, problem) }
            throw Failure(
                .noFix, "\(path.printable) holds no fix yet.", remedy: "'pinfix status' shows how the search is going.")
        }
        if record.hasReplacedBytes { JournalReader.findEncodingProblem(in: path).map(Console.warn) }
        if let fix = Event(record) { record.add(Age(of: fix, at: KernelClock().moment)) }
        try Console.print(record.line(settings.format))
        return .done
    }
}
