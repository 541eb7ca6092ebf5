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
            With -, positions are read from standard input, and each line gets one line of output: an address or an \
            error. In a spreadsheet's CSV, the position is taken from the columns named lat and lon.

              pinfix address -33.86 151.21
              pinfix address geo:47.14,9.52 --format json
              pinfix address - < points.csv
            """,
        options: [
            Option(
                "accuracy", .named("METRES"),
                help:
                    "The position's accuracy. A second house that this cannot rule out is given as the alternative. "
                    + "Above 25 m no house is named, and above 1000 m no street.")
        ],
        settings: ["index", "format"], leading: ["index", "format"], operandCount: 1...16
    ) { arguments throws(Failure) in
        let settings = try Settings(arguments)
        var answers = AddressAnswers(
            geocoder: Geocoder(indexPaths: settings.indexPaths), format: settings.format,
            accuracy: try arguments.number("accuracy", in: 0...100_000_000).map { Metres($0) })
        // With a damaged index, the answer comes from the other sources and carries an error. A missing index ends
        // the command, because its path was probably mistyped.
        let problems = answers.geocoder.indexes().compactMap { $0.problem }
        if let missing = problems.first(where: { $0.status == .missingInput }) { throw missing }
        if arguments.operands == ["-"] { return try answers.answerStandardInput() }
        answers.answer(try Coordinate(typed: arguments.operands.joined(separator: " ")))
        try Console.drain(&answers.output)
        return .done
    }
}

/// Looks up positions, and collects the lines to print.
private struct AddressAnswers {
    /// While more input is waiting, the output is written in blocks of at least this many bytes.
    private static let outputBlockSize: Int = 32768

    let geocoder: Geocoder
    let format: RecordFormat
    let accuracy: Metres?
    var output: TextBuffer = TextBuffer()

    mutating func answer(_ point: Coordinate) {
        Record(geocoder.address(of: point, accuracy: accuracy), at: point).appendFields(to: &output, format: format)
    }

    mutating func answerStandardInput() throws(Failure) -> ExitStatus {
        var lines = LineReader(try InputFile("-"), lineLimit: PositionReader.rowLimit)
        var reader = PositionReader()
        while let line = try nextLine(from: &lines, for: &reader) {
            let point = reader.read(line)
            report(&reader)
            if let point { answer(point) }
            try Console.drain(&output, threshold: Self.outputBlockSize)
        }
        reader.finish()
        report(&reader)
        try Console.drain(&output)
        if let failure = reader.failure { throw failure }
        return .done
    }

    /// Answers the lines that the reader has held back. One that was not a position gets an error record.
    private mutating func report(_ reader: inout PositionReader) {
        while let outcome = reader.nextOutcome() {
            switch outcome {
            case .position(let point):
                answer(point)
            case .problem(let problem):
                var record: Record = .bare
                record["error"] = .text(problem.message)
                record["line"] = .integer(problem.line)
                record.appendFields(to: &output, format: format)
            }
        }
    }

    private mutating func nextLine(
        from lines: inout LineReader, for reader: inout PositionReader
    ) throws(Failure) -> Line? {
        if let line = lines.nextBuffered() { return line }
        // The next read may block, and the program that writes the input may be waiting for the answers so far.
        reader.releaseTitles()
        report(&reader)
        try Console.drain(&output)
        // An index may be rebuilt during the wait.
        defer { geocoder.refresh() }
        return try lines.next()
    }
}
