import Geo
import PinfixJournal
import PinfixLinux
import PinfixMotion
import PinfixRecords
import PinfixText

extension Logbook {
    /// One line before it is laid out. The first three parts are columns, and the details follow them.
    private struct Row {
        var heading: String
        var distance: String
        var moving: String
        var details: [String] = []
    }

    private static let gap: String = "  "
    private static let indent: String = "    "
    /// A trip that is shorter than this ends at the next such time of day, so its end needs no date.
    private static let longestWithOneDate: Duration = .seconds(12 * 3600)

    /// A line for each trip or period, and a total if there are several. Dates in `thisYear` show no year.
    ///
    /// `columns` is the width of the terminal, if there is one. What does not fit it goes on an indented line below.
    package func lines(by period: Period?, thisYear: Int?, columns: Int?) -> [String] {
        guard let period else {
            var rows = entries.map { row(for: $0, thisYear: thisYear) }
            if total.count > 1 { rows.append(row(headed: "Total, \(Self.spelled(count: total.count))", for: total)) }
            return Self.layOut(rows, columns: columns)
        }
        let rows = totals(by: period).map { start, total in
            let name = Self.name(of: period, from: start, thisYear: thisYear)
            return row(headed: name + Self.gap + Self.spelled(count: total.count), for: total)
        }
        return Self.layOut(rows, columns: columns)
    }

    private func row(headed heading: String, for total: TripTotal) -> Row {
        Row(
            heading: heading, distance: units.spelled(distance: total.metres),
            moving: Self.spelled(moving: total.secondsMoving))
    }

    private func row(for entry: Entry, thisYear: Int?) -> Row {
        var total = TripTotal()
        total.add(entry.trip)
        var row = row(headed: Self.times(of: entry.trip, thisYear: thisYear), for: total)
        row.details = [entry.route.printable]
        if let caveats = entry.trip.caveats(in: units) { row.details.append("(\(caveats))") }
        return row
    }

    private static func layOut(_ rows: [Row], columns: Int?) -> [String] {
        let headingWidth = rows.map { $0.heading.count }.max() ?? 0
        let distanceWidth = rows.map { $0.distance.count }.max() ?? 0
        let movingWidth = rows.map { $0.moving.count }.max() ?? 0
        var lines: [String] = []
        for row in rows {
            var line = row.heading.padded(to: headingWidth)
            line += gap + row.distance.rightAligned(in: distanceWidth)
            if movingWidth > 0 { line += gap + row.moving.rightAligned(in: movingWidth) }
            for detail in row.details {
                if let columns, line.count + gap.count + detail.count > columns {
                    lines.append(line)
                    line = indent + detail
                } else {
                    line += gap + detail
                }
            }
            lines.append(line)
        }
        return lines
    }

    /// "Fri 25 Dec 09:00 to 09:06".
    private static func times(of trip: Trip, thisYear: Int?) -> String {
        func spelled(_ time: Timestamp) -> String { LocalTime(time)?.spelled(thisYear: thisYear) ?? time.iso8601 }
        let start = spelled(trip.from.time)
        guard let end = LocalTime(trip.to.time), let startDate = LocalTime(trip.from.time)?.date else {
            return "\(start) to \(spelled(trip.to.time))"
        }
        let isShort = trip.to.time.elapsed(since: trip.from.time) < longestWithOneDate
        return "\(start) to \(isShort || end.date == startDate ? end.spelledTime : end.spelled(thisYear: thisYear))"
    }

    /// "Fri 25 Dec" or "Dec 2026".
    private static func name(of period: Period, from start: CalendarDate?, thisYear: Int?) -> String {
        // Noon is used because some zones skip midnight when their clocks change.
        let noon = start?.midnight.advanced(by: .seconds(12 * 3600))
        guard let time = noon.flatMap(LocalTime.moment).flatMap(LocalTime.init) else { return "No date" }
        return period == .day ? time.spelledDay(thisYear: thisYear) : time.spelledMonth
    }

    private static func spelled(count: Int) -> String { count == 1 ? "1 trip" : "\(String(count)) trips" }

    private static func spelled(moving seconds: Double?) -> String {
        seconds.map { Duration.seconds($0).spelledToTheMinute + " moving" } ?? ""
    }
}

extension Logbook.Entry {
    /// "home (Gapont 2b) → Städtle 34, 9490 Vaduz". The parts that both addresses end with are given once, and a
    /// country that both are in is left out.
    var route: String {
        var from = trip.from.addressParts
        var to = trip.to.addressParts
        let sharedCount = zip(from.dropFirst().reversed(), to.dropFirst().reversed()).prefix { $0 == $1 }.count
        if sharedCount > 0 {
            // A named end shows only its street, so the shared town must stand at the other end.
            let keepsTownAtStart = toName != nil
            from.removeLast(keepsTownAtStart ? 1 : sharedCount)
            to.removeLast()
        }
        return trip.from.label(named: fromName, parts: from) + " → " + trip.to.label(named: toName, parts: to)
    }
}

extension TripPoint {
    /// The address between its commas. Every part but the first begins with the space after its comma.
    fileprivate var addressParts: [Substring] { address?.split(separator: ",") ?? [] }

    fileprivate func label(named name: String?, parts: [Substring]) -> String {
        guard let street = parts.first else { return name ?? spelledCoordinate }
        return name.map { "\($0) (\(street))" } ?? parts.joined(separator: ",")
    }
}
