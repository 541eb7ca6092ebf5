import Geo
import PinfixJournal
import PinfixLinux
import PinfixMotion
import PinfixRecords
import PinfixText

/// Trips as a logbook has them: with named ends, the time parked after each, and totals.
///
/// The files `Logbook+Lines`, `Logbook+CSV` and `Logbook+Records` write it in its three forms.
package struct Logbook {
    struct Entry {
        var trip: Trip
        /// The region at each end.
        var fromName: String?
        var toName: String?
        /// From the trip's end to the start of the next. Nil if there is no next trip, or either time is not known.
        let secondsParked: Double?
        /// Whether a map page must not show where the trip ended.
        var isEndWithheld: Bool = false
    }

    var entries: [Entry]
    let units: Units

    /// `regions` are those of the settings. They name the ends also of trips that were made before they were added.
    package init(_ list: TripList, regions: [Region], units: Units) {
        self.init(list.trips, regions: regions, units: units)
    }

    init(_ trips: [TripList.Listed], regions: [Region], units: Units) {
        self.units = units
        entries = trips.map { trip, next in
            Entry(
                trip: trip, fromName: trip.from.regionName(among: regions), toName: trip.to.regionName(among: regions),
                secondsParked: next.flatMap(trip.secondsParked))
        }
    }

    var total: TripTotal {
        var total = TripTotal()
        for entry in entries { total.add(entry.trip) }
        return total
    }

    /// The totals of each period that has a trip, oldest first. A trip counts for the local day on which it began.
    ///
    /// Trips whose times have no date come first, with no `start`.
    func totals(by period: Period) -> [(start: CalendarDate?, total: TripTotal)] {
        var totals: [CalendarDate?: TripTotal] = [:]
        for entry in entries {
            let start = LocalTime(entry.trip.from.time).flatMap(period.start)
            totals[start, default: TripTotal()].add(entry.trip)
        }
        let sorted = totals.sorted { $0.key?.daysSince1970 ?? .min < $1.key?.daysSince1970 ?? .min }
        return sorted.map { (start: $0.key, total: $0.value) }
    }
}

/// What `--by` adds trips up by.
package enum Period: String, CaseIterable, Sendable {
    case day, month

    func start(around time: LocalTime) -> CalendarDate? {
        CalendarDate(year: time.year, month: time.month, day: self == .day ? time.day : 1)
    }

    /// `2026-12-25` or `2026-12`, as `--since` takes them.
    func iso8601(from start: CalendarDate) -> String {
        self == .day ? start.iso8601 : String(start.iso8601.dropLast("-25".count))
    }
}

struct TripTotal {
    private(set) var count: Int = 0
    private(set) var metres: Double = 0
    /// Nil if no trip was timed.
    private(set) var secondsMoving: Double?

    mutating func add(_ trip: Trip) {
        count += 1
        metres += trip.metres
        if let seconds = trip.secondsMoving { secondsMoving = (secondsMoving ?? 0) + seconds }
    }
}

extension Trip {
    var isClockUnsynced: Bool { from.isClockUnsynced || to.isClockUnsynced }

    fileprivate func secondsParked(until next: Trip) -> Double? {
        guard !isUnseen, !next.isUnseen, !to.isClockUnsynced, !next.from.isClockUnsynced else { return nil }
        let seconds = next.from.time.elapsed(since: to.time).inSeconds
        return seconds >= 0 ? seconds : nil
    }
}

extension TripPoint {
    /// The smallest of `current` that holds the place, so that "home" wins over "town". If none does, the first region
    /// that the journal names: it may have been moved or removed since.
    fileprivate func regionName(among current: [Region]) -> String? {
        let around = current.filter { $0.centre.distance(to: coordinate) <= $0.radius }
        return around.min { $0.radius < $1.radius }?.name ?? regions.first
    }
}
