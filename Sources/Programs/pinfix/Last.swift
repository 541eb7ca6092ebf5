import PinfixControl
import PinfixHistory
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
        details: """
            The fix is stale after 15 s, and always if it is from an earlier boot. The service need not run.

              pinfix last --format json
            """,
        settings: ["journal", "format"], leading: ["format"], operandCount: 0...1
    ) { arguments throws(Failure) in
        let settings = try Settings(arguments, despiteMistakes: Console.warn)
        let path = arguments.operands.first ?? settings.output
        JournalFiles(path).packedWarning.map(Console.warn)
        let end = try JournalEnd(path)
        guard var record = end.lastPositionRecord else { throw reasonForNoFix(in: path) }
        if record.hasReplacedBytes { JournalReader.findEncodingProblem(in: path).map(Console.warn) }
        if let age = end.history.age(at: KernelClock().moment) { record.add(age) }
        try Console.print(record.line(settings.format))
        return .done
    }
}

private func reasonForNoFix(in journal: String) -> Failure {
    guard Files.exists(journal) else {
        let remedy = "Start the service, or name a journal with --journal."
        return Failure(.missingInput, "There is no journal at \(journal.printable).", remedy: remedy)
    }
    if let problem = JournalReader.findEncodingProblem(in: journal) { return Failure(.badData, problem) }
    let remedy = "'pinfix status' shows how the search is going."
    return Failure(.noFix, "\(journal.printable) holds no fix yet.", remedy: remedy)
}
