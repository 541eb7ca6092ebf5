import PinfixText

/// One row of a CSV file, as RFC 4180 has it.
struct Cells {
    enum Fault { case openQuote, textAfterQuote }

    private enum State { case start, bare, quoted, closed }

    static let delimiters: [UInt8] = Array("\t;,|".utf8)
    static let space: UInt8 = UInt8(ascii: " ")
    static let quote: UInt8 = UInt8(ascii: "\"")

    /// Without their quotes, or the blanks around them.
    private(set) var values: [String] = []
    private(set) var fault: Fault?

    /// A run of spaces is one delimiter.
    init(_ row: ArraySlice<UInt8>, delimiter: UInt8) {
        var state = State.start
        var cell: [UInt8] = []
        for byte in row {
            switch (state, byte) {
            case (.quoted, Self.quote): state = .closed
            case (.quoted, _): cell.append(byte)
            case (.start, Self.space): break
            case (_, delimiter):
                values.append(String(decoding: cell, as: UTF8.self).trimmed)
                cell.removeAll(keepingCapacity: true)
                state = .start
            case (.start, Self.quote): state = .quoted
            case (.closed, Self.quote):
                cell.append(byte)
                state = .quoted
            case (.closed, Self.space): break
            case (.start, _), (.bare, _), (.closed, _):
                if state == .closed { fault = .textAfterQuote }
                cell.append(byte)
                state = .bare
            }
        }
        values.append(String(decoding: cell, as: UTF8.self).trimmed)
        if state == .quoted { fault = .openQuote }
    }

    /// Whether a row holds only delimiters, quotes and blanks, as a spreadsheet writes an empty one.
    static func areEmpty(in row: ArraySlice<UInt8>) -> Bool {
        String(decoding: row.filter { $0 != quote && !delimiters.contains($0) }, as: UTF8.self).trimmed.isEmpty
    }
}
