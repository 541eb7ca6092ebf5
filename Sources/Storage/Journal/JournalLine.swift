import PinfixLocation
import PinfixRecords
import PinfixTextFile

/// What one line of a journal file holds.
enum JournalLine {
    /// An empty line or a comment.
    case blank
    case record(Record, RecordFormat)
    case damaged(RecordDamage)

    /// The most bytes that a record's line may have.
    static let limit: Int = 65536

    /// `isEnded` is false for a last line that has no line end.
    init(_ bytes: ArraySlice<UInt8>, isEnded: Bool) {
        // A power cut can leave NUL bytes. Another program may have appended a whole record after them.
        var line = bytes
        let hasZeros = bytes.contains(byte: 0)
        if hasZeros, let lastZero = bytes.lastIndex(of: 0) { line = bytes[(lastZero + 1)...] }
        line = line.withoutLeadingMarks.drop { $0.isLineSpace }
        guard let first = line.first, first != UInt8(ascii: "#") else {
            let damage: RecordDamage = bytes.first == 0 ? .zeros : .cutShort
            self = hasZeros ? .damaged(damage) : .blank
            return
        }
        let format: RecordFormat = first == UInt8(ascii: "{") ? .json : .text
        do throws(RecordDamage) {
            let record = try Record(parsing: line)
            if format == .text, !isEnded, Self.mayBeCutShort(record) { throw .cutShort }
            if record.coordinate == nil, record.name == .fix || record.name == .position { throw .noPosition }
            self = .record(record, format)
        } catch {
            self = .damaged(error)
        }
    }

    /// Whether a text record with no line end stops where a power cut could have made it false, as `lon=9.52` would
    /// be for `lon=9.5225`. Any other record with no line end counts as whole, since editors often drop the last one.
    private static func mayBeCutShort(_ record: Record) -> Bool {
        guard let last = record.fields.last else { return record.name != .stopped && record.name != .lost }
        // pinfix writes 8 decimals, so a longitude that has them all is whole.
        if last.key == "lon", case .number(_, decimals: 8) = last.value { return false }
        return last.key == "lat" || last.key == "lon" || last.key == "accuracy_m"
    }
}
