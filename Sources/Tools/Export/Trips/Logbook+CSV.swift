import Geo
import PinfixLinux
import PinfixMotion
import PinfixRecords
import PinfixText

extension Logbook {
    // Add new columns at the end, because scripts find a column by its number.
    private static let tripColumns: [String] = [
        "date", "start", "end", "distance_km", "moving_min", "parked_min", "from", "to", "end_date", "note",
    ]
    private static let periodColumns: [String] = ["date", "trips", "distance_km", "moving_min"]

    /// Writes a row for each trip, or else for each period. There is no total, since it would spoil a sum or a sort.
    package func writeCSV(by period: Period?, to output: Output, isForExcel: Bool) throws(Failure) {
        let dialect = CSVDialect(isForExcel: isForExcel)
        var header = period == nil ? Self.tripColumns : Self.periodColumns
        // `distance_km` is always there, so that a script need not know the box's settings.
        if units != .metric { header.append("distance_" + units.long.symbol) }
        output.buffer.append(dialect.opening + header.joined(separator: ",") + dialect.lineEnd)

        func write(_ cells: [String?], metres: Double) throws(Failure) {
            var row = cells.map { $0 ?? "" }
            if units != .metric { row.append(Self.distance(metres, in: units)) }
            output.buffer.append(row.joined(separator: ",") + dialect.lineEnd)
            try output.drain()
        }
        if let period {
            for (start, total) in totals(by: period) {
                let figures = [String(total.count), Self.distance(total.metres), Self.minutes(total.secondsMoving)]
                try write([start.map(period.iso8601)] + figures, metres: total.metres)
            }
        } else {
            for entry in entries { try write(cells(of: entry, in: dialect), metres: entry.trip.metres) }
        }
        try output.finish()
    }

    private func cells(of entry: Entry, in dialect: CSVDialect) -> [String?] {
        let trip = entry.trip
        let start = LocalTime(trip.from.time)
        let end = LocalTime(trip.to.time)
        return [
            start?.date?.iso8601,
            start?.spelledTime ?? trip.from.time.iso8601,
            end?.spelledTime ?? trip.to.time.iso8601,
            Self.distance(trip.metres),
            Self.minutes(trip.secondsMoving),
            Self.minutes(entry.secondsParked),
            dialect.cell(Self.label(of: trip.from, named: entry.fromName)),
            dialect.cell(Self.label(of: trip.to, named: entry.toName)),
            end?.date?.iso8601,
            trip.caveats(in: units).map(dialect.cell),
        ]
    }

    private static func label(of point: TripPoint, named name: String?) -> String {
        let place = point.address ?? point.spelledCoordinate
        return name.map { "\($0) (\(place))" } ?? place
    }

    /// Two decimals keep the sum of a year's rows within a few hundred metres of the true total.
    private static func distance(_ metres: Double, in units: Units = .metric) -> String {
        (metres / units.long.size).spelled(decimals: 2)
    }

    private static func minutes(_ seconds: Double?) -> String? { seconds.map { ($0 / 60).spelled(decimals: 1) } }
}
