import Geo
import PinfixJournal
import PinfixLinux
import PinfixMotion
import PinfixRecords

extension Logbook {
    /// A `trip` record for each trip, or else a `day` or `month` record for each period.
    package func jsonLines(by period: Period?) -> [String] {
        guard let period else { return entries.map { $0.record.line(.json) } }
        return totals(by: period).map { Self.record(of: $0.total, for: period, from: $0.start).line(.json) }
    }

    /// The record's time is the moment at which the local day or month began.
    private static func record(of total: TripTotal, for period: Period, from start: CalendarDate?) -> Record {
        let time = start.flatMap { LocalTime.moment(showing: $0.midnight) }
        var record = Record(time: time ?? Timestamp(date: nil, millisecondOfDay: 0), event: period.rawValue)
        record["date"] = start.map { .word(period.iso8601(from: $0)) }
        record["trips"] = .integer(total.count)
        record["distance_m"] = .rounded(total.metres, decimals: 0)
        record["moving_s"] = .rounded(total.secondsMoving, decimals: 0)
        return record
    }
}

extension Logbook.Entry {
    fileprivate var record: Record {
        var record = Record(time: trip.from.time, event: "trip")
        record["end"] = .time(trip.to.time)
        record["distance_m"] = .rounded(trip.metres, decimals: 0)
        record["straight_m"] = .rounded(trip.straightMetres, decimals: 0)
        record["moving_s"] = .rounded(trip.secondsMoving, decimals: 0)
        record["parked_s"] = .rounded(secondsParked, decimals: 0)
        for (key, name, point) in [("from", fromName, trip.from), ("to", toName, trip.to)] {
            record[key + "_name"] = .nonEmpty(name)
            record[key] = .nonEmpty(point.address)
            record[key + "_lat"] = .degrees(point.coordinate.latitude)
            record[key + "_lon"] = .degrees(point.coordinate.longitude)
        }
        if trip.isUnseen { record["unseen"] = .flag(true) }
        if trip.leftEarlier { record["left_earlier"] = .flag(true) }
        if trip.isUnfinished { record["unfinished"] = .flag(true) }
        if trip.isClockUnsynced { record["clock"] = .word("unsynced") }
        return record
    }
}
