import PinfixLinux
import PinfixRecords
import PinfixText

/// One row for each record that has a place.
final class CSVWriter: JourneyWriter {
    /// After `time` and `event`. New ones go at the end: scripts count columns.
    private static let keys: [String] = [
        "lat", "lon", "accuracy_m", "alt_m", "speed_mps", "course_deg", "heading_deg", "hdop", "sats", "address",
        "match", "name", "note", "category", "region", "arrival", "departure", "track",
        "duration_s", "regions", "receiver_accuracy_m", "quality", "rollover", "stale", "clock", "distance_m",
        "alternative", "place", "address_error", "reason", "took_s", "heading_magnetic_deg", "heading_source",
        "road", "postcode", "city", "country",
    ]

    private static let formulaStarts: String.UnicodeScalarView = "=+-@＝＋－＠".unicodeScalars

    private let output: Output
    /// How the words begin that a date, a time or a number may hold, in Excel's commoner languages.
    private static let wordsOfValues: [String] =
        "jan feb mar apr may mai mei jun jul aug sep oct okt nov dec dez a p am pm e".words

    private let isForExcel: Bool
    private let lineEnd: String

    init(_ output: Output, isForExcel: Bool) {
        self.output = output
        self.isForExcel = isForExcel
        lineEnd = isForExcel ? "\r\n" : "\n"
        // Without a byte order mark, Excel reads the file in the PC's old code page.
        if isForExcel { output.buffer.append("\u{FEFF}") }
        output.buffer.append("time,event," + Self.keys.joined(separator: ",") + lineEnd)
    }

    func add(waypoint: Record) throws(Failure) { try add(event: waypoint) }

    func add(point: Record, toTrack number: Int) throws(Failure) {
        var row = point
        row["track"] = .integer(number)
        try add(event: row)
    }

    func endTrack() {}

    func add(event row: Record) throws(Failure) {
        output.buffer.append(row.time)
        output.buffer.append(ascii: ",")
        append(cell: row.event)
        for key in Self.keys {
            output.buffer.append(ascii: ",")
            guard let value = row[key] else { continue }
            if let text = value.asText { append(cell: text) } else { value.append(to: &output.buffer, format: .text) }
        }
        output.buffer.append(lineEnd)
        try output.drain()
    }

    func finish() throws(Failure) { try output.finish() }

    /// A spreadsheet runs a cell that begins like a formula, quoted or not, unless an apostrophe comes first.
    private func append(cell text: String) {
        let first = text.unicodeScalars.first { !$0.isBlank } ?? " "
        let isFormula = Self.formulaStarts.contains(first)
        if isForExcel, !isFormula, Self.mayPassForValue(text) { return output.buffer.append("\"=\"\"\(text)\"\"\"") }
        let needsQuotes = text.utf8.contains { $0 <= 0x20 || $0 == 0x22 || $0 == 0x2C || $0 == 0x3B }
        if needsQuotes { output.buffer.append(ascii: "\"") }
        if isFormula { output.buffer.append(ascii: "'") }
        output.buffer.append(isForExcel ? Self.guardingParts(of: text) : text) { $0 == "\"" ? "\"\"" : nil }
        if needsQuotes { output.buffer.append(ascii: "\"") }
    }

    /// Excel turns `007`, `3-4`, `May 1` and `true` into numbers, dates and truth values, even in quotes.
    /// As `="007"` they stay text, and these characters cannot end that string.
    private static func mayPassForValue(_ text: String) -> Bool {
        let lower = text.asciiLowercased
        if lower == "true" || lower == "false" { return true }
        // A short whole number looks the same either way.
        guard text.utf8.count <= 19, text.utf8.count > 11 || Int(text).map({ String($0) }) != text else { return false }
        let words = lower.utf8.split { !(0x61...0x7A).contains($0) }.map {
            String(decoding: $0.prefix(3), as: UTF8.self)
        }
        let isPlain = lower.unicodeScalars.allSatisfy {
            ("a"..."z").contains($0) || ("0"..."9").contains($0) || " .,:/-+%$€£()".unicodeScalars.contains($0)
        }
        return isPlain && lower.utf8.contains { (0x30...0x39).contains($0) } && words.allSatisfy(wordsOfValues.contains)
    }

    /// Where Excel expects semicolons it overlooks the quotes, and begins a cell after each semicolon and line end.
    private static func guardingParts(of text: String) -> String {
        var guarded = String.UnicodeScalarView()
        var isAtStart = false
        for scalar in text.unicodeScalars {
            if isAtStart, formulaStarts.contains(scalar) { guarded.append("'") }
            guarded.append(scalar)
            isAtStart = ";\r\n".unicodeScalars.contains(scalar) || isAtStart && (scalar.isBlank || scalar == "\"")
        }
        return String(guarded)
    }
}
