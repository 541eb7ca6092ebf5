import Geo
import Geocoder
import PinfixAddressIndex
import PinfixLocation
import PinfixMotion
import PinfixRecords
import PinfixText

// The objects in the lists that the map's script reads.

extension PlacedEvent {
    /// `kind` chooses the look of the pin. By default it follows the event.
    func pin(units: Units, kind: Event.Name? = nil) -> Record {
        let speed = fix.metresPerSecond
        let isStanding = speed.map { $0 < Pace.slowest } ?? false
        let direction = heading?.trueNorth ?? (isStanding ? nil : fix.course)
        var pin: Record = .bare
        pin["kind"] = .word((kind ?? name).rawValue)
        pin["time"] = .integer((stay?.arrival ?? time).pageSeconds)
        pin["clockUnset"] = record.isClockUnsynced ? .flag(true) : nil
        pin["number"] = event?.fixNumber.map { .integer($0) }
        pin.add(coordinate)
        pin["name"] = .nonEmpty(tag?.name)
        pin["address"] = .nonEmpty(address)
        pin["match"] = .nonEmpty(record.address?.match.rawValue)
        pin["note"] = .nonEmpty(tag?.note)
        pin["category"] = .nonEmpty(tag?.category)
        pin["end"] = stay.map { .integer($0.departure.pageSeconds) }
        pin["accuracy"] = .rounded(accuracy?.value, decimals: 2)
        pin["accuracyText"] = accuracy.map { .text(units.spelled(accuracy: $0.value)) }
        pin["seconds"] = .rounded(stay?.duration.inSeconds, decimals: 0)
        pin["heading"] = .rounded(direction?.value, decimals: 1)
        if let speed, speed > 0 { pin["speedText"] = .text(units.spelled(speed: speed)) }
        return pin
    }
}

extension Settlement {
    var mapItem: Record {
        var item: Record = .bare
        item["name"] = .text(name)
        item["rank"] = .integer(Int(kind.rawValue))
        item.add(coordinate)
        return item
    }
}

extension Units {
    /// The short unit and the long one.
    package var mapItems: [Record] {
        [short, long].map { unit in
            var item: Record = .bare
            item["symbol"] = .text(unit.symbol)
            item["size"] = .number(unit.size, decimals: 4)
            return item
        }
    }
}

extension ZoneOffsets {
    var mapItems: [Record] {
        changes.map { change in
            var item: Record = .bare
            item["time"] = .integer(change.time)
            item["offset"] = .integer(change.offset)
            return item
        }
    }
}
