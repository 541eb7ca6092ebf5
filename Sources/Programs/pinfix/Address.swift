import Geo
import Geocoder
import PinfixLinux
import PinfixOptions
import PinfixRecords
import PinfixSettings
import PinfixText
import PinfixTextFile

extension Command {
    static let address: Command = Command(
        "address", summary: "Name the address at a position, offline", usage: ["LAT LON", "-"],
        details: """
            A position may be written in decimal degrees, in degrees, minutes and seconds, or as a geo: link. \
            With -, each line of standard input is answered by one line; a bad one gets an error in its place. \
            A spreadsheet's CSV is read by the columns that its header names lat and lon.
             pinfix address -33.86 151.21
             pinfix address geo:47.14,9.52 --format json
             pinfix address - < points.csv
            """,
        options: [
            Option(
                "accuracy", .named("METRES"),
                help: "How exact the position is. A house that it cannot rule out is given as the alternative. "
                    + "Above 25 the answer is a street, and above 1000 an area.")
        ],
        settings: ["index", "format"], operandCount: 1...16
    ) { arguments throws(Failure) in
        let settings = try Settings(arguments)
        var answers = AddressAnswers(
            geocoder: Geocoder(indexPaths: settings.indexPaths), format: settings.format,
            accuracy: try arguments.number("accuracy", in: 0...100_000_000).map { Metres($0) })
        // A damaged index still gets its answer, but one that is not there is a slip in the command.
        let problems = answers.geocoder.indexes().compactMap { $0.problem }
        if let missing = problems.first(where: { $0.status == .missingInput }) { throw missing }
        if arguments.operands == ["-"] { return try answers.answerStandardInput() }
        answers.answer(try Coordinate(typed: arguments.operands.joined(separator: " ")))
        try Console.drain(&answers.output)
        return .done
    }
}

private struct AddressAnswers {
    let geocoder: Geocoder
    let format: RecordFormat
    let accuracy: Metres?
    var output: TextBuffer = TextBuffer()

    mutating func answer(_ point: Coordinate) {
        geocoder.address(of: point, accuracy: accuracy).append(at: point, to: &output, format: format)
    }

    mutating func answerStandardInput() throws(Failure) -> ExitStatus {
        var lines = LineReader(try InputFile("-"), lineLimit: PositionReader.rowLimit)
        var reader = PositionReader()
        while let line = try nextLine(from: &lines, for: &reader) {
            let point = reader.read(line)
            report(&reader)
            if let point { answer(point) }
            try Console.drain(&output, threshold: 32768)
        }
        reader.finish()
        report(&reader)
        try Console.drain(&output)
        if let failure = reader.failure { throw failure }
        return .done
    }

    private mutating func report(_ reader: inout PositionReader) {
        while let problem = reader.nextProblem() {
            var record: Record = .bare
            record["error"] = .text(problem.message)
            record["line"] = .integer(problem.line)
            record.appendFields(to: &output, format: format)
        }
    }

    private mutating func nextLine(
        from lines: inout LineReader, for reader: inout PositionReader
    ) throws(Failure) -> Line? {
        if let line = lines.nextBuffered() { return line }
        // Whoever writes the next line may be waiting for the answers so far.
        reader.releaseTitles()
        report(&reader)
        try Console.drain(&output)
        defer { geocoder.refresh() }
        return try lines.next()
    }
}
