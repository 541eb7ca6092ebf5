import PinfixText

/// How a CSV file begins, ends its lines and writes a text: plainly, or so that Excel shows it unchanged.
///
/// In both, a text from a map or a user is written so that no spreadsheet runs it as a formula.
struct CSVDialect {
    let isForExcel: Bool

    /// Without a byte order mark, Excel does not read the file as UTF-8.
    var opening: String { isForExcel ? "\u{FEFF}" : "" }

    var lineEnd: String { isForExcel ? "\r\n" : "\n" }

    /// The text as one cell.
    func cell(_ text: String) -> String {
        // No byte takes more than three: a control character becomes U+FFFD. The rest is for quotes and guards.
        let room = 3 * text.utf8.count + 16
        var buffer = TextBuffer()
        buffer.append(room: room) { append(cell: text, to: &$0) }
        return buffer.string
    }

    func append(cell text: String, to writer: inout ByteWriter) {
        let isFormula = Spreadsheet.looksLikeFormula(text)
        if isForExcel, !isFormula, Spreadsheet.excelWouldConvert(text) {
            // The cell is the formula ="007", which Excel shows as the text 007. CSV doubles its quotes.
            writer.append("\"=\"\"\(text)\"\"\"")
            return
        }
        let content = Spreadsheet.guardingFormulasAfterSeparators(in: text)
        let needsQuotes = text.containsByte(where: Self.needsQuotes)
        if needsQuotes { writer.append(ascii: "\"") }
        // A leading apostrophe makes a spreadsheet show the cell as text. Quotes alone do not stop it running a
        // formula.
        if isFormula { writer.append(ascii: "'") }
        writer.append(content.escaped { $0 == "\"" ? "\"\"" : nil })
        if needsQuotes { writer.append(ascii: "\"") }
    }

    private static func needsQuotes(_ byte: UInt8) -> Bool {
        switch Unicode.Scalar(byte) {
        case "\0"..." ", "\"", ",", ";": true
        default: false
        }
    }
}
