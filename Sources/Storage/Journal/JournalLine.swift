import PinfixRecords

/// What one line of a journal file holds.
enum JournalLine {
    case blank
    case record(Record, RecordFormat)
    case damaged(RecordDamage)

    static let limit: Int = 65536

    /// `isEnded` is false for a last line that has no line end.
    init(_ bytes: ArraySlice<UInt8>, isEnded: Bool) {
        // A power cut can leave NULs, after which another program may have appended a record.
        var line = bytes.lastIndex(of: 0).map { bytes[($0 + 1)...] } ?? bytes
        let hadZeros = line.count < bytes.count
        // Files that were joined with `cat` have byte order marks in the middle.
        while line.starts(with: [0xEF, 0xBB, 0xBF]) { line = line.dropFirst(3) }
        line = line.drop { $0.isLineSpace }
        if line.isEmpty || line.first == UInt8(ascii: "#") {
            self = !hadZeros ? .blank : .damaged(bytes.first == 0 ? .zeros : .cutShort)
            return
        }
        let format: RecordFormat = line.first == UInt8(ascii: "{") ? .json : .text
        do throws(RecordDamage) {
            let record = try Record(parsing: line)
            if format == .text, !isEnded, Self.stopsEarly(record) { throw .cutShort }
            if record.event == "fix" || record.event == "position", record.coordinate == nil { throw .noPosition }
            self = .record(record, format)
        } catch {
            self = .damaged(error)
        }
    }

    /// Whether a text line with no line end stops where a cut would falsify its place: `lon=9.52` for `lon=9.5225`.
    ///
    /// Other such lines count as whole, since editors often drop the last line end.
    private static func stopsEarly(_ record: Record) -> Bool {
        guard let last = record.fields.last else { return record.event != "stopped" && record.event != "lost" }
        if last.key == "lon", case .number(_, decimals: 8) = last.value { return false }
        return last.key == "lat" || last.key == "lon" || last.key == "accuracy_m"
    }
}
