import PinfixText

/// The cells of one row of a CSV file, as RFC 4180 defines them.
struct Cells {
    enum Fault {
        /// The row ends inside quotes. The cell may go on in the next line.
        case openQuote
        /// A cell goes on after its closing quote.
        case textAfterQuote
    }

    /// Where the parser is within a cell.
    private enum State { case start, unquoted, insideQuotes, afterQuote }

    static let delimiters: [UInt8] = Array("\t;,|".utf8)
    static let space: UInt8 = UInt8(ascii: " ")
    static let quote: UInt8 = UInt8(ascii: "\"")

    /// The text of each cell, without its quotes and without the blanks around it.
    private(set) var values: [String] = []
    private(set) var fault: Fault?

    /// If the delimiter is a space, several spaces in a row count as one.
    init(_ row: ArraySlice<UInt8>, delimiter: UInt8) {
        var state = State.start
        var cell: [UInt8] = []
        for byte in row {
            switch (state, byte) {
            case (.insideQuotes, Self.quote): state = .afterQuote
            case (.insideQuotes, _): cell.append(byte)
            case (.start, Self.space): break
            case (_, delimiter):
                values.append(String(decoding: cell, as: UTF8.self).trimmed)
                cell.removeAll(keepingCapacity: true)
                state = .start
            case (.start, Self.quote): state = .insideQuotes
            case (.afterQuote, Self.quote):
                // Inside quotes, two quotes in a row stand for one.
                cell.append(byte)
                state = .insideQuotes
            case (.afterQuote, Self.space): break
            case (.start, _), (.unquoted, _), (.afterQuote, _):
                if state == .afterQuote { fault = .textAfterQuote }
                cell.append(byte)
                state = .unquoted
            }
        }
        values.append(String(decoding: cell, as: UTF8.self).trimmed)
        if state == .insideQuotes, fault == nil { fault = .openQuote }
    }

    /// Whether a row holds only delimiters, quotes and blanks. That is how a spreadsheet writes an empty row.
    static func areEmpty(in row: ArraySlice<UInt8>) -> Bool {
        let content = row.filter { $0 != quote && !delimiters.contains($0) }
        return String(decoding: content, as: UTF8.self).trimmed.isEmpty
    }

    /// Whether a line has an odd number of quotes, so that a quoted cell begins or ends on another line.
    static func haveUnpairedQuote(in line: ArraySlice<UInt8>) -> Bool { !line.count { $0 == quote }.isMultiple(of: 2) }
}
