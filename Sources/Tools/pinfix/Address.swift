import Geocoder
import PinfixRecords
import PinfixSettings
import PinfixTextFile

extension Command {
    static let address: Command = Command(
        "address", summary: "Name the address at a position, offline", usage: ["LAT LON", "-"],
        details: """
            A position may be written in decimal degrees, in degrees, minutes and seconds, or as a geo: link. \
            With -, each line of standard input is answered by one line; a bad one gets an error in its place.
             pinfix address -33.86 151.21
             pinfix address geo:47.14,9.52 --format json
             pinfix address - < points.csv
            """,
        options: [
            Option(
                "accuracy", .named("METRES"),
                help: "How exact the position is. Above 25 the answer is a street, and above 1000 an area.")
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
        try answers.answer(arguments.operands.joined(separator: " "))
        try Console.drain(&answers.output)
        return .done
    }
}

private struct AddressAnswers {
    let geocoder: Geocoder
    let format: RecordFormat
    let accuracy: Metres?
    var output: TextBuffer = TextBuffer()

    mutating func answer(_ text: String) throws(Failure) {
        let point: Coordinate
        do throws(CoordinateError) { point = try Coordinate(parsing: text) } catch {
            throw Failure(.usage, error.description)
        }
        var record: Record = .bare
        record.add(point)
        record.add(geocoder.address(of: point, accuracy: accuracy))
        record.appendFields(to: &output, format: format)
    }

    mutating func answerStandardInput() throws(Failure) -> ExitStatus {
        var lines = LineReader(try InputFile("-"), lineLimit: 1024)
        var badCount = 0
        var firstProblem: String?
        while let line = try nextLine(from: &lines) {
            do throws(Failure) {
                guard !line.isCut else { throw Failure(.badData, "The line is too long to be a position.") }
                if let encoding = line.suspectedEncoding {
                    throw Failure(.badData, "The line is not UTF-8. \(encoding.advice(for: "-"))")
                }
                try answer(line.text)
            } catch {
                if line.isCut || !line.text.trimmed.isEmpty {
                    badCount += 1
                    firstProblem = firstProblem ?? "Line \(line.number): \(error.message)"
                }
                var record: Record = .bare
                record["error"] = .text(error.message)
                record["line"] = .integer(line.number)
                record.appendFields(to: &output, format: format)
            }
            try Console.drain(&output, threshold: 32768)
        }
        guard let firstProblem else { return .done }
        throw Failure(.badData, badCount == 1 ? firstProblem : "\(badCount) lines have an error. \(firstProblem)")
    }

    private mutating func nextLine(from lines: inout LineReader) throws(Failure) -> Line? {
        if let line = lines.nextBuffered() { return line }
        // Whoever writes the next line may be waiting for the answers so far.
        try Console.drain(&output)
        defer { geocoder.refresh() }
        return try lines.next()
    }
}
