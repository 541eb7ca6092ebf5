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

    /// In bytes. A table's other columns may be long.
    static let rowLimit: Int = 65536
    private static let positionLimit: Int = 1024
    private static let titleLimit: Int = 100

    private var columns: Columns?
    private var sums: ColumnSums = ColumnSums()
    /// Rows have come with more cells than a position, and no header.
    private var isBareTable: Bool = false
    /// A row whose quoted cell goes on in the next line.
    private var openRow: Line?
    /// Until the first position or header, a line that is neither may be a table's title.
    private var mayBeTitle: Bool = true
    private var hasPositions: Bool = false
    private var titles: [Line] = []
    private var problems: ArraySlice<Problem> = []
    private var badCount: Int = 0
    private var firstBad: Problem?

    /// Sums up the lines that had an error. Empty ones do not count.
    var failure: Failure? {
        guard let firstBad else { return nil }
        let count = badCount == 1 ? "" : "\(badCount) lines have an error. "
        return Failure(.badData, "\(count)Line \(firstBad.line): \(firstBad.message)")
    }

    /// The position that `line` completes, if any. The problems from `nextProblem` come before it.
    mutating func read(_ line: Line) -> Coordinate? {
        guard let columns else { return read(plain: line) }
        var row = line
        if let start = openRow.take() {
            row.number = start.number
            row.bytes = start.bytes + [Cells.space] + line.bytes
            row.isCut = line.isCut || row.bytes.count > Self.rowLimit
        }
        let cells = Cells(row.bytes, delimiter: columns.delimiter)
        if cells.fault == .openQuote, !row.isCut {
            openRow = row
            return nil
        }
        do throws(Failure) {
            guard !row.isCut else {
                throw Failure(.badData, "The row is over 64 KiB.", remedy: "Shorten it, or close its quote.")
            }
            let point = try columns.position(in: row.bytes, cells: cells)
            try sums.add(point, from: cells)
            hasPositions = true
            return point
        } catch {
            // Tables that were joined together each bring their header.
            if !Cells.areEmpty(in: row.bytes), !takeHeader(row) { add(error.message, for: row) }
            return nil
        }
    }

    /// Gives the lines that were held as titles their errors, as no header has come.
    mutating func releaseTitles() {
        for line in titles {
            do throws(Failure) { _ = try position(in: line) } catch { add(error.message, for: line) }
        }
        titles = []
    }

    /// Call it at the end of the input.
    mutating func finish() {
        releaseTitles()
        guard let row = openRow.take() else { return }
        add("A quote is never closed, so the lines after it were not read. Close it, or remove it.", for: row)
    }

    mutating func nextProblem() -> Problem? { problems.popFirst() }

    private mutating func read(plain line: Line) -> Coordinate? {
        do throws(Failure) {
            let point = try position(in: line)
            if mayBeTitle { endTitles() }
            hasPositions = true
            return point
        } catch {
            guard !takeHeader(line), !(isBareTable && Cells.areEmpty(in: line.bytes)) else { return nil }
            if mayBeTitle { titles.append(line) } else { add(error.message, for: line) }
            if line.number >= Self.titleLimit { endTitles() }
            return nil
        }
    }

    private mutating func position(in line: Line) throws(Failure) -> Coordinate {
        if !line.isCut {
            if let point = try? Coordinate(parsing: line.text) { return point }
            if let point = try Columns.position(inRow: line.bytes) {
                isBareTable = true
                return point
            }
        }
        guard line.bytes.count <= Self.positionLimit else {
            throw Failure(.badData, "The line is too long to be a position.")
        }
        guard line.isUTF8 else { throw Failure(.badData, "The line is not UTF-8.", remedy: Line.remedyForNotUTF8) }
        if Cells.delimiters.contains(where: { Cells(line.bytes, delimiter: $0).values.count { !$0.isEmpty } > 2 }) {
            let advice = "If this is a table, give it a header that names the columns lat and lon."
            do throws(Failure) { return try Coordinate(typed: line.text) } catch {
                throw Failure(.badData, "\(error.message) \(advice)")
            }
        }
        return try Coordinate(typed: line.text)
    }

    private mutating func endTitles() {
        releaseTitles()
        mayBeTitle = false
    }

    private mutating func takeHeader(_ line: Line) -> Bool {
        // A heading may hold a line break, and then the header began among the titles.
        let start = titles.firstIndex { $0.bytes.count { $0 == Cells.quote } % 2 == 1 } ?? titles.count
        let joined = ArraySlice((titles[start...] + [line]).map { $0.bytes }.joined(separator: [Cells.space]))
        let isHalfQuoted = line.bytes.count { $0 == Cells.quote } % 2 == 1
        guard !line.isCut, let found = Columns(header: isHalfQuoted ? joined : line.bytes, line: line.number) else {
            return false
        }
        // Among rows, "Lat Krabang" and "Long Beach" are no header.
        guard !hasPositions || found.hasBareNames || found.names == columns?.names else { return false }
        if mayBeTitle {
            // Titles that came ahead of the header through a slow pipe have had their answers, but are no fault.
            badCount = 0
            firstBad = nil
        }
        columns = found
        sums = ColumnSums()
        titles = []
        mayBeTitle = false
        return true
    }

    private mutating func add(_ message: String, for line: Line) {
        let problem = Problem(line: line.number, message: message)
        problems.append(problem)
        guard line.isCut || !Cells.areEmpty(in: line.bytes) else { return }
        badCount += 1
        firstBad = firstBad ?? problem
    }
}

/// Catches a table's row of totals, which may well be in range. Its label alone could be a filling station's name.
private struct ColumnSums {
    private static let labels: Set<String> = ["total", "totals", "sum", "summe", "gesamt", "ergebnis"]

    private var latitude: Double = 0
    private var longitude: Double = 0

    mutating func add(_ point: Coordinate, from cells: Cells) throws(Failure) {
        if abs(point.latitude - latitude) < 0.001, abs(point.longitude - longitude) < 0.001,
            let label = cells.values.first(where: { Self.labels.contains($0.asciiLowercased) })
        {
            throw Failure(
                .badData, "The row \(label.cited) is the sum of those above, and no position.", remedy: "Remove it.")
        }
        latitude += point.latitude
        longitude += point.longitude
    }
}
