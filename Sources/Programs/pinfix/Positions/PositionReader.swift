import Geo
import Geocoder
import PinfixLinux
import PinfixText
import PinfixTextFile

/// Finds positions in lines of text: one to a line, or in the columns of a table.
struct PositionReader {
    struct Problem {
        var line: Int
        var message: String
    }

    /// What a line turned out to be after later lines were read.
    enum Outcome {
        case position(Coordinate)
        case problem(Problem)
    }

    /// The longest row of a table, in bytes. It is generous, because the other columns may hold long texts.
    static let rowLimit: Int = 65536
    /// The longest line, in bytes, that is tried as a position by itself.
    private static let positionLimit: Int = 1024
    /// The header of a table must come within this many lines.
    private static let titleLimit: Int = 100

    /// Nil until a header has been read.
    private var columns: Columns?
    private var sums: ColumnSums = ColumnSums()
    /// Whether the input has shown itself to be a table with no header: a row had a position and other cells.
    private var isTableWithoutHeader: Bool = false
    /// The lines of a row whose quoted cell goes on in the next line, and their length in bytes.
    private var openLines: [Line] = []
    private var openLength: Int = 0
    /// Until the first position or header, a line that is neither may be a table's title.
    private var mayBeTitle: Bool = true
    private var hasPositions: Bool = false
    /// The lines that may be titles. They are dropped if a header follows, and otherwise reported as errors.
    private var titles: [Line] = []
    private var outcomes: ArraySlice<Outcome> = []
    private var badCount: Int = 0
    private var firstBad: Problem?

    /// The failure with which the command ends if any line had an error. An empty line does not count as one.
    var failure: Failure? {
        guard let firstBad else { return nil }
        let count = badCount == 1 ? "" : "\(badCount) lines have an error. "
        return Failure(.badData, "\(count)Line \(firstBad.line): \(firstBad.message)")
    }

    /// Returns the position in `line`, if it has one. Report what `nextOutcome` gives before answering that position,
    /// because those outcomes belong to earlier lines.
    mutating func read(_ line: Line) -> Coordinate? {
        guard let columns else { return read(withoutHeader: line) }
        if !openLines.isEmpty { return continueRow(with: line, columns: columns) }
        let cells = Cells(line.bytes, delimiter: columns.delimiter)
        guard cells.fault == .openQuote, !line.isCut else { return read(row: line, cells: cells, columns: columns) }
        openLines = [line]
        openLength = line.bytes.count
        return nil
    }

    /// Adds a line to the row whose quoted cell is still open.
    private mutating func continueRow(with line: Line, columns: Columns) -> Coordinate? {
        openLength += 1 + line.bytes.count
        // The quote in front puts the parser inside the open cell.
        let fault = Cells([Cells.quote] + line.bytes, delimiter: columns.delimiter).fault
        if fault == .textAfterQuote || line.isCut || openLength > Self.rowLimit {
            releaseOpenLines()
            return read(line)
        }
        openLines.append(line)
        if fault == .openQuote { return nil }
        var row = openLines[0]
        row.bytes = ArraySlice(openLines.map { $0.bytes }.joined(separator: [Cells.space]))
        openLines = []
        return read(row: row, cells: Cells(row.bytes, delimiter: columns.delimiter), columns: columns)
    }

    /// The quote that opened a cell was a stray one. So each line that was held is a row by itself.
    private mutating func releaseOpenLines() {
        let lines = openLines
        openLines = []
        for line in lines {
            guard let columns else { return }
            let cells = Cells(line.bytes, delimiter: columns.delimiter)
            if let point = read(row: line, cells: cells, columns: columns) { outcomes.append(.position(point)) }
        }
    }

    private mutating func read(row: Line, cells: Cells, columns: Columns) -> Coordinate? {
        do throws(Failure) {
            guard !row.isCut else {
                throw Failure(.badData, "The row is over 64 KiB.", remedy: "Shorten it.")
            }
            let point = try columns.position(in: row.bytes, cells: cells)
            try sums.add(point, from: cells)
            hasPositions = true
            return point
        } catch {
            // If several tables were joined into one file, this row may be the header of the next.
            if !Cells.areEmpty(in: row.bytes), !takeHeader(row) { add(error.message, for: row) }
            return nil
        }
    }

    /// Reports the lines that were held as possible titles as errors, because no header has followed them.
    mutating func releaseTitles() {
        for line in titles {
            do throws(Failure) { _ = try position(in: line) } catch { add(error.message, for: line) }
        }
        titles = []
    }

    /// Reports what is still held back at the end of the input.
    mutating func finish() {
        releaseTitles()
        releaseOpenLines()
    }

    mutating func nextOutcome() -> Outcome? { outcomes.popFirst() }

    private mutating func read(withoutHeader line: Line) -> Coordinate? {
        do throws(Failure) {
            let point = try position(in: line)
            if mayBeTitle { endTitles() }
            hasPositions = true
            return point
        } catch {
            if takeHeader(line) { return nil }
            if isTableWithoutHeader, Cells.areEmpty(in: line.bytes) { return nil }
            if mayBeTitle { titles.append(line) } else { add(error.message, for: line) }
            if line.number >= Self.titleLimit { endTitles() }
            return nil
        }
    }

    private mutating func position(in line: Line) throws(Failure) -> Coordinate {
        if !line.isCut {
            if let point = try? Coordinate(parsing: line.text) { return point }
            if let point = try Columns.position(inRow: line.bytes) {
                isTableWithoutHeader = true
                return point
            }
        }
        guard line.bytes.count <= Self.positionLimit else {
            throw Failure(.badData, "The line is too long to be a position.")
        }
        guard line.isUTF8 else { throw Failure(.badData, "The line is not UTF-8.", remedy: Line.remedyForNotUTF8) }
        do throws(Failure) { return try Coordinate(typed: line.text) } catch {
            guard Self.looksLikeRow(line) else { throw error }
            let remedy = "If this is a table, give it a header that names the columns lat and lon."
            throw Failure(.badData, error.message, remedy: remedy)
        }
    }

    /// Whether some delimiter splits the line into more filled cells than a position has.
    private static func looksLikeRow(_ line: Line) -> Bool {
        Cells.delimiters.contains { delimiter in
            Cells(line.bytes, delimiter: delimiter).values.count { !$0.isEmpty } > 2
        }
    }

    private mutating func endTitles() {
        releaseTitles()
        mayBeTitle = false
    }

    /// If the line is a header, begins a table with it and returns true.
    private mutating func takeHeader(_ line: Line) -> Bool {
        guard !line.isCut, let found = Columns(header: wholeHeader(endingWith: line), line: line.number) else {
            return false
        }
        // Once there have been positions, a row with places such as "Lat Krabang" and "Long Beach" must not pass for a
        // header. So only one-word names count then, or the same names as before.
        guard !hasPositions || found.hasBareNames || found.names == columns?.names else { return false }
        if mayBeTitle {
            // Through a slow pipe, titles are answered with errors before their header arrives. They must not make the
            // command fail.
            badCount = 0
            firstBad = nil
        }
        columns = found
        sums = ColumnSums()
        titles = []
        mayBeTitle = false
        return true
    }

    /// A quoted heading may hold a line break. The header then began on an earlier line, which was held as a title.
    private func wholeHeader(endingWith line: Line) -> ArraySlice<UInt8> {
        guard Cells.haveUnpairedQuote(in: line.bytes),
            let start = titles.firstIndex(where: { Cells.haveUnpairedQuote(in: $0.bytes) })
        else { return line.bytes }
        let parts = titles[start...].map { $0.bytes } + [line.bytes]
        return ArraySlice(parts.joined(separator: [Cells.space]))
    }

    private mutating func add(_ message: String, for line: Line) {
        let problem = Problem(line: line.number, message: message)
        outcomes.append(.problem(problem))
        guard line.isCut || !Cells.areEmpty(in: line.bytes) else { return }
        badCount += 1
        firstBad = firstBad ?? problem
    }
}

/// Recognises a table's row of totals, whose sums may happen to be a valid position.
///
/// The row must have both a label such as "Total" and the sums of the rows above. The label alone is not enough,
/// because Total is also the name of a chain of filling stations.
private struct ColumnSums {
    /// In degrees. A spreadsheet may show its sums rounded.
    private static let tolerance: Double = 0.001
    private static let labels: Set<String> = ["total", "totals", "sum", "summe", "gesamt", "ergebnis"]

    private var latitude: Double = 0
    private var longitude: Double = 0

    mutating func add(_ point: Coordinate, from cells: Cells) throws(Failure) {
        if abs(point.latitude - latitude) < Self.tolerance, abs(point.longitude - longitude) < Self.tolerance,
            let label = cells.values.first(where: { Self.labels.contains($0.asciiLowercased) })
        {
            throw Failure(
                .badData, "The row \(label.cited) is the sum of those above, and not a position.", remedy: "Remove it.")
        }
        latitude += point.latitude
        longitude += point.longitude
    }
}
