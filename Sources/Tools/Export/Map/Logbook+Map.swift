import Geo
import PinfixMotion
import PinfixRecords
import PinfixText

// What the map page lists. The page words only times, so its distances and totals are those of `pinfix trips`.
extension Logbook {
    /// Hides each end of a trip that lies far from the page's places, as when the trip began at home before `--since`.
    ///
    /// The trip is drawn from the page's `first` place or to its `last` one instead. A page with none has no trip.
    mutating func withholdEnds(outside vicinity: Vicinity, first: Coordinate?, last: Coordinate?) {
        guard let first, let last else { return entries.removeAll() }
        for index in entries.indices {
            if !vicinity.touches(entries[index].trip.from.coordinate) {
                entries[index].trip.from.withhold(behind: first)
                entries[index].fromName = nil
            }
            if !vicinity.touches(entries[index].trip.to.coordinate) {
                entries[index].trip.to.withhold(behind: last)
                entries[index].toName = nil
                entries[index].isEndWithheld = true
            }
        }
    }

    var mapTrips: [Record] {
        entries.map { entry in
            let trip = entry.trip
            var item: Record = .bare
            item["kind"] = .word("trip")
            item["time"] = .integer(trip.from.time.pageSeconds)
            item["end"] = .integer(trip.to.time.pageSeconds)
            item.add(trip.from.coordinate)
            item["endLat"] = .degrees(trip.to.coordinate.latitude)
            item["endLon"] = .degrees(trip.to.coordinate.longitude)
            item["route"] = .text(entry.route)
            item["distance"] = .text(units.spelled(distance: trip.metres))
            item["caveats"] = .nonEmpty(trip.caveats(in: units))
            return item
        }
    }

    /// Makes `offsets` hold for every time of the trips and of the stops between them.
    func cover(_ offsets: inout ZoneOffsets) {
        for entry in entries {
            for time in [entry.trip.from.time, entry.trip.to.time] { offsets.cover(time) }
            if let departure = entry.departure { offsets.cover(departure) }
        }
    }

    /// A pin for the stop after each trip that was seen to end.
    var mapStops: [Record] {
        entries.filter { !$0.trip.isUnseen && !$0.trip.isUnfinished && !$0.isEndWithheld }.map { entry in
            let place = entry.trip.to
            var pin: Record = .bare
            pin["kind"] = .word("stop")
            pin["time"] = .integer(place.time.pageSeconds)
            pin["end"] = entry.departure.map { .integer($0.pageSeconds) }
            pin["seconds"] = .rounded(entry.secondsParked, decimals: 0)
            pin.add(place.coordinate)
            pin["region"] = .nonEmpty(entry.toName)
            pin["address"] = .nonEmpty(place.address)
            return pin
        }
    }

    /// The total of each local day that has a trip.
    var mapTotals: [Record] {
        totals(by: .day).map { start, total in
            var item: Record = .bare
            item["day"] = start.map { .integer(Int($0.daysSince1970)) }
            item["trips"] = .integer(total.count)
            item["distance"] = .text(units.spelled(distance: total.metres))
            return item
        }
    }
}

extension Logbook.Entry {
    /// When the stop after the trip ended.
    var departure: Timestamp? { secondsParked.map { trip.to.time.advanced(by: .seconds($0)) } }
}

extension TripPoint {
    fileprivate mutating func withhold(behind place: Coordinate) {
        self = TripPoint(
            time: time, coordinate: place, address: "off this map", regions: [], isClockUnsynced: isClockUnsynced)
    }
}
