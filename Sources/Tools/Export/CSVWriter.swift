import PinfixLinux
import PinfixRecords
import PinfixText

/// Writes one row for each record that has a place.
final class CSVWriter: JourneyWriter {
    /// The columns after `time` and `event`. Add new ones at the end, because scripts find a column by its number.
    private static let columns: [Record.Key] = [
        .lat, .lon, .accuracy, .altitude, .speed, .course, .heading, .hdop, .sats, .address, .match, .name, .note,
        .category, .region, .arrival, .departure, .track, .duration, .regions, .receiverAccuracy, .quality, .rollover,
        .stale, .clock, .distance, .alternative, .place, .addressError, .reason, .took, .magneticHeading,
        .headingSource, .road, .postcode, .city, .country, .trigger, .number,
    ]

    private static let trackColumn: Int? = columns.firstIndex(of: .track)

    /// Writes the commas of one row, and the track's number, which is the one cell that is not from the record.
    private struct CellCounter {
        let track: Int?
        let trackColumn: Int? = CSVWriter.trackColumn
        var nextColumn: Int = 0

        mutating func startCells(through column: Int, in writer: inout ByteWriter) {
            while nextColumn <= column {
                writer.append(ascii: ",")
                if nextColumn == trackColumn, let track { writer.append(track) }
                nextColumn += 1
            }
        }
    }

    private let output: Output
    private let dialect: CSVDialect

    init(_ output: Output, isForExcel: Bool) {
        self.output = output
        dialect = CSVDialect(isForExcel: isForExcel)
        let header = "time,event," + Self.columns.map { $0.rawValue }.joined(separator: ",")
        output.buffer.append(dialect.opening + header + dialect.lineEnd)
    }

    func add(waypoint: PlacedEvent) throws(Failure) { try write(waypoint.record) }

    func add(point: PlacedEvent, toTrack number: Int) throws(Failure) { try write(point.record, track: number) }

    func endTrack() {}

    func add(other: PlacedEvent) throws(Failure) { try write(other.record) }

    func add(unknown: Record) throws(Failure) { try write(unknown) }

    func finish() throws(Failure) { try output.finish() }

    private func write(_ record: Record, track: Int? = nil) throws(Failure) {
        // `record.room` allows six bytes for each byte of a text, which is more than a cell needs. A row adds the
        // commas and the track's number.
        output.buffer.append(room: record.room + Self.columns.count + ByteWriter.roomForNumber) { writer in
            writer.append(record.time)
            writer.append(ascii: ",")
            if record.name == nil {
                dialect.append(cell: record.event, to: &writer)
            } else {
                writer.append(record.event)
            }
            var cells = CellCounter(track: track)
            record.forEachValue(of: Self.columns) { column, value in
                // The track's number replaces a `track` key that the record may have.
                guard column != Self.trackColumn || track == nil else { return }
                cells.startCells(through: column, in: &writer)
                switch value {
                case .text(let text), .word(let text): dialect.append(cell: text, to: &writer)
                case .integer, .number, .flag: value.append(to: &writer, format: .text)
                }
            }
            cells.startCells(through: Self.columns.count - 1, in: &writer)
            writer.append(dialect.lineEnd)
        }
        try output.drain()
    }
}
