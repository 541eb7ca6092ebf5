import PinfixLinux
import PinfixRecords

/// One row for each record that has a place.
final class CSVWriter: JourneyWriter {
    /// After `time` and `event`. New ones go at the end: scripts count columns.
    private static let keys: [String] = [
        "lat", "lon", "accuracy_m", "alt_m", "speed_mps", "course_deg", "heading_deg", "hdop", "sats", "address",
        "match", "name", "note", "category", "region", "arrival", "departure", "track",
    ]

    private let output: Output

    init(_ output: Output) {
        self.output = output
        output.buffer.append("time,event," + Self.keys.joined(separator: ",") + "\n")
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
        output.buffer.append(ascii: "\n")
        try output.drain()
    }

    func finish() throws(Failure) { try output.finish() }

    /// A spreadsheet runs a cell that begins like a formula, quoted or not, unless an apostrophe comes first.
    private func append(cell text: String) {
        let first = text.unicodeScalars.first { !$0.isBlank } ?? " "
        let isFormula = "=+-@＝＋－＠".unicodeScalars.contains(first)
        let needsQuotes = text.utf8.contains { $0 <= 0x20 || $0 == 0x22 || $0 == 0x2C || $0 == 0x3B }
        if needsQuotes { output.buffer.append(ascii: "\"") }
        if isFormula { output.buffer.append(ascii: "'") }
        output.buffer.append(text) { $0 == "\"" ? "\"\"" : nil }
        if needsQuotes { output.buffer.append(ascii: "\"") }
    }
}
