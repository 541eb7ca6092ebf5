import Geo
import Geocoder
import PinfixAddressIndex
import PinfixLinux
import PinfixLocation
import PinfixMotion
import PinfixRecords
import PinfixText

/// Collects a journal's pins, tracks, trips and regions, and writes them as the JSON that the map page's script reads.
final class MapWriter: JourneyWriter {
    /// The newest place at which the receiver was, and whether it needs a pin even if a newer place follows.
    private struct Newest {
        let event: PlacedEvent
        var needsPin: Bool
    }

    let needsTrips: Bool = true
    private let page: MapPage
    private let output: Output
    private let pins: Spool
    private let tracks: Spool
    private var hasPin: Bool = false
    private var hasTrack: Bool = false
    /// The open track's line. It is nil until the track has two points.
    private var line: PackedLine?
    private var trackEnd: PlacedEvent?
    /// Its pin is not written until a newer place comes, because the last place of all gets a different pin.
    private var newest: Newest?
    /// The first place at which the receiver was.
    private var firstPlace: Coordinate?
    private var regions: [String: Region] = [:]
    private var surroundings: Surroundings = Surroundings()
    private var offsets: ZoneOffsets = ZoneOffsets()
    private var trips: [TripList.Listed] = []

    init(page: MapPage, output: Output) {
        self.page = page
        self.output = output
        pins = Spool(for: output)
        tracks = Spool(for: output)
    }

    func add(waypoint: PlacedEvent) throws(Failure) {
        cover(waypoint)
        if waypoint.locatesReceiver {
            try replaceNewest(with: Newest(event: waypoint, needsPin: true))
        } else {
            try writePin(for: waypoint)
        }
    }

    func add(point: PlacedEvent, toTrack number: Int) throws(Failure) {
        cover(point)
        try replaceNewest(with: Newest(event: point, needsPin: false))
        defer { trackEnd = point }
        guard let previous = trackEnd else { return }
        if line == nil {
            if hasTrack { tracks.buffer.append(",\n") }
            line = PackedLine()
            hasTrack = true
            line?.append(previous.coordinate, at: previous.time, to: &tracks.buffer)
        }
        line?.append(point.coordinate, at: point.time, to: &tracks.buffer)
        try tracks.spill()
    }

    func endTrack() throws(Failure) {
        guard let last = trackEnd.take() else { return }
        if line.take() != nil { return tracks.buffer.append(ascii: "]") }
        // A track of one point cannot be drawn as a line, so it gets a pin.
        if newest?.event === last { newest?.needsPin = true } else { try writePin(for: last) }
    }

    func add(other: PlacedEvent) throws(Failure) {
        cover(other)
        try replaceNewest(with: Newest(event: other, needsPin: false))
        if case .region(_, let region, _) = other.event?.kind, region.radius > Metres(0) {
            regions[region.name] = region
        }
    }

    func endJournal(trips: [TripList.Listed]) { self.trips += trips }

    func finish() throws(Failure) {
        let vicinity = surroundings.vicinity
        var logbook = Logbook(trips, regions: page.regions, units: page.units)
        logbook.withholdEnds(outside: vicinity, first: firstPlace, last: newest?.event.coordinate)
        logbook.cover(&offsets)
        for stop in logbook.mapStops { try write(pin: stop) }
        if let newest { try writePin(for: newest.event, kind: newest.needsPin ? nil : .position, isLast: true) }
        // A region may have been moved since its records were written. Then only one of its two circles may be near.
        regions = regions.filter { vicinity.touches($0.value.centre, radius: $0.value.radius) }
        for region in page.regions where vicinity.touches(region.centre, radius: region.radius) {
            regions[region.name] = region
        }
        try page.write(to: output) { () throws(Failure) in try writeData(with: logbook) }
    }

    /// Widens the map's area and its times to include `placed`.
    private func cover(_ placed: PlacedEvent) {
        surroundings.add(placed.coordinate)
        offsets.cover(placed.time)
        if let stay = placed.stay { for time in [stay.arrival, stay.departure] { offsets.cover(time) } }
    }

    private func replaceNewest(with next: Newest) throws(Failure) {
        if let newest, newest.needsPin { try writePin(for: newest.event) }
        newest = next
        if firstPlace == nil { firstPlace = next.event.coordinate }
    }

    private func writePin(for placed: PlacedEvent, kind: Event.Name? = nil, isLast: Bool = false) throws(Failure) {
        var pin = placed.pin(units: page.units, kind: kind)
        pin["last"] = isLast ? .flag(true) : nil
        if let tag = placed.tag {
            let command = MoveCommand(tag: tag.name, flags: page.tagFlags)
            pin["commandStart"] = .text(command.before)
            pin["commandEnd"] = .text(command.after)
        }
        try write(pin: pin)
    }

    private func write(pin: Record) throws(Failure) {
        pins.buffer.openObject(with: pin, isFirst: !hasPin)
        pins.buffer.append(ascii: "}")
        hasPin = true
        try pins.spill()
    }

    private func writeData(with logbook: Logbook) throws(Failure) {
        let (streets, isCut) = surroundings.streets(from: page.geocoder)
        let (towns, hasBuiltIn) = surroundings.towns(from: page.geocoder)
        var summary: Record = .bare
        summary["hasBuiltInTowns"] = .flag(hasBuiltIn)
        summary["title"] = .text(page.title)
        summary["longitude"] = .degrees(surroundings.middleLongitude)
        summary["distance"] = .text(page.units.spelled(distance: logbook.total.metres))
        if isCut { summary["notice"] = .text("Small streets are drawn around the newest places only.") }
        if streets.isEmpty, hasPin {
            summary["notice"] = .text("No index has streets here. Make one with “pinfix index build”.")
        }
        output.buffer.openObject(with: summary, isFirst: true)
        output.buffer.append(",\n\"pins\":[")
        try pins.move(to: output)
        output.buffer.append("],\n\"tracks\":[")
        try tracks.move(to: output)
        output.buffer.append(ascii: "]")
        output.buffer.append(list: "trips", of: logbook.mapTrips)
        output.buffer.append(list: "totals", of: logbook.mapTotals)
        output.buffer.append(list: "offsets", of: offsets.mapItems)
        output.buffer.append(list: "units", of: page.units.mapItems)
        output.buffer.append(list: "regions", of: regions.values.sorted { $0.name < $1.name }.map(item))
        output.buffer.append(list: "towns", of: towns.map { $0.mapItem })
        output.buffer.append(",\n\"streets\":[")
        for (index, street) in streets.enumerated() {
            output.buffer.append(street, isFirst: index == 0)
            try output.drain()
        }
        output.buffer.append("]}")
    }

    private func item(for region: Region) -> Record {
        var item: Record = .bare
        item["kind"] = .word("region")
        item["name"] = .text(region.name)
        item.add(region.centre)
        item["radius"] = .number(region.radius.value, decimals: 1)
        item["radiusText"] = .text(page.units.spelled(distance: region.radius.value))
        return item
    }
}
