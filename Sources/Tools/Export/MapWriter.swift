import Geo
import Geocoder
import PinfixAddressIndex
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText

/// Collects a journal's pins, tracks and regions, and writes them as the JSON that the map page's script reads.
final class MapWriter: JourneyWriter {
    /// The newest place at which the receiver was, and whether it needs a pin even if a newer place follows.
    private struct Newest {
        let event: PlacedEvent
        var needsPin: Bool
    }

    /// Below this speed, in m/s, a receiver's course is noise.
    private static let slowestWithCourse: Double = 0.5

    private let page: MapPage
    private let output: Output
    private let pins: Spool = Spool()
    private let tracks: Spool = Spool()
    private var hasPin: Bool = false
    private var hasTrack: Bool = false
    /// The open track's line. It is nil until the track has two points.
    private var line: PackedLine?
    private var trackEnd: PlacedEvent?
    /// Its pin is not written until a newer place comes, because the last place of all gets a different pin.
    private var newest: Newest?
    private var regions: [String: Region] = [:]
    private var surroundings: Surroundings = Surroundings()
    private var travelled: Metres = Metres(0)
    private var days: ClosedRange<CalendarDate>?

    init(page: MapPage, output: Output) {
        self.page = page
        self.output = output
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
        travelled = travelled + previous.coordinate.distance(to: point.coordinate)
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
        if case .region(_, let region, _) = other.event.kind, region.radius > Metres(0) {
            regions[region.name] = region
        }
    }

    func finish() throws(Failure) {
        if let newest { try writePin(for: newest.event, kind: newest.needsPin ? nil : .position, isLast: true) }
        for region in page.regions { regions[region.name] = region }
        // With no place to show, the map opens on the regions.
        if !hasPin { for region in regions.values { surroundings.add(region.centre) } }
        try page.write(to: output) { () throws(Failure) in try writeData() }
    }

    /// Widens the map's area and its span of days to include `placed`.
    private func cover(_ placed: PlacedEvent) {
        surroundings.add(placed.coordinate)
        guard let day = placed.time.date else { return }
        days = min(days?.lowerBound ?? day, day)...max(days?.upperBound ?? day, day)
    }

    private func replaceNewest(with next: Newest) throws(Failure) {
        if let newest, newest.needsPin { try writePin(for: newest.event) }
        newest = next
    }

    /// `kind` chooses the look of the pin. By default it follows the event.
    private func writePin(for placed: PlacedEvent, kind: Event.Name? = nil, isLast: Bool = false) throws(Failure) {
        let speed = placed.fix.metresPerSecond
        let isStanding = speed.map { $0 < Self.slowestWithCourse } ?? false
        let heading = placed.heading?.trueNorth ?? (isStanding ? nil : placed.fix.course)
        var pin: Record = .bare
        pin["kind"] = .word((kind ?? placed.event.name).rawValue)
        pin["last"] = isLast ? .flag(true) : nil
        pin["time"] = .time(placed.stay?.arrival ?? placed.time)
        pin.add(placed.coordinate)
        pin["name"] = .nonEmpty(placed.tag?.name)
        pin["address"] = .nonEmpty(placed.address)
        pin["match"] = .nonEmpty(placed.record.address?.match.rawValue)
        pin["note"] = .nonEmpty(placed.tag?.note)
        pin["category"] = .nonEmpty(placed.tag?.category)
        pin["departure"] = placed.stay.map { .time($0.departure) }
        pin["accuracy"] = .rounded(placed.accuracy?.value, decimals: 2)
        pin["seconds"] = .rounded(placed.stay?.duration.inSeconds, decimals: 0)
        pin["heading"] = .rounded(heading?.value, decimals: 1)
        pin["speed"] = .rounded(speed, decimals: 2)
        if let tag = placed.tag {
            let command = MoveCommand(tag: tag.name, flags: page.tagFlags)
            pin["commandStart"] = .text(command.before)
            pin["commandEnd"] = .text(command.after)
        }
        pins.buffer.openObject(with: pin, isFirst: !hasPin)
        pins.buffer.append(ascii: "}")
        hasPin = true
        try pins.spill()
    }

    private func writeData() throws(Failure) {
        let (streets, isCut) = surroundings.streets(from: page.geocoder)
        let (towns, hasBuiltIn) = surroundings.towns(from: page.geocoder)
        var summary: Record = .bare
        summary["hasBuiltInTowns"] = .flag(hasBuiltIn)
        summary["title"] = .text(page.title)
        summary["longitude"] = .degrees(surroundings.middleLongitude)
        summary["metres"] = .rounded(travelled.value, decimals: 0)
        summary["firstDay"] = .nonEmpty(days?.lowerBound.iso8601)
        summary["lastDay"] = .nonEmpty(days?.upperBound.iso8601)
        if isCut { summary["notice"] = .text("Small streets are drawn around the newest places only.") }
        if streets.isEmpty, hasPin {
            summary["notice"] = .text("No index has streets here. Make one with “pinfix index build”.")
        }
        output.buffer.openObject(with: summary, isFirst: true)
        output.buffer.append(",\n\"pins\":[")
        try pins.move(to: output)
        output.buffer.append("],\n\"tracks\":[")
        try tracks.move(to: output)
        output.buffer.append("],\n\"regions\":[")
        for (index, region) in regions.values.sorted(by: { $0.name < $1.name }).enumerated() {
            var circle: Record = .bare
            circle["kind"] = .word("region")
            circle["name"] = .text(region.name)
            circle.add(region.centre)
            circle["radius"] = .number(region.radius.value, decimals: 1)
            output.buffer.openObject(with: circle, isFirst: index == 0)
            output.buffer.append(ascii: "}")
        }
        output.buffer.append("],\n\"towns\":[")
        for (index, town) in towns.enumerated() {
            var label: Record = .bare
            label["name"] = .text(town.name)
            label["rank"] = .integer(Int(town.kind.rawValue))
            label.add(town.coordinate)
            output.buffer.openObject(with: label, isFirst: index == 0)
            output.buffer.append(ascii: "}")
        }
        output.buffer.append("],\n\"streets\":[")
        for (index, street) in streets.filter({ !$0.points.isEmpty }).enumerated() {
            output.buffer.append(street, isFirst: index == 0)
            try output.drain()
        }
        output.buffer.append("]}")
    }
}

/// Writes a line as one flat JSON array. Each point is its difference from the point before, which takes few digits:
/// north and east in ten-millionths of a degree, and then seconds if the line has times.
private struct PackedLine {
    private var previous: (north: Int, east: Int, seconds: Int)?

    /// The first point opens the array. The caller closes it.
    mutating func append(_ place: Coordinate, at time: Timestamp?, to buffer: inout TextBuffer) {
        let north = Int((place.latitude * 1e7).rounded())
        let east = Int((place.longitude * 1e7).rounded())
        let seconds = time.map { Int($0.unixMilliseconds ?? Int64($0.millisecondOfDay)) / 1000 } ?? 0
        buffer.append(ascii: previous == nil ? "[" : ",")
        buffer.append(north - (previous?.north ?? 0))
        buffer.append(ascii: ",")
        buffer.append(east - (previous?.east ?? 0))
        if time != nil {
            buffer.append(ascii: ",")
            buffer.append(seconds - (previous?.seconds ?? 0))
        }
        previous = (north, east, seconds)
    }
}

extension TextBuffer {
    /// Begins an object in a JSON list, with the record's fields as its first members. The caller closes it.
    ///
    /// Every `<` is escaped, so that no name can end the `<script>` element that holds the JSON.
    fileprivate mutating func openObject(with record: Record, isFirst: Bool) {
        append(isFirst ? "{" : ",\n{")
        var members = TextBuffer()
        record.appendMembers(to: &members, isFirst: true)
        append(members.string.escaped { $0 == "<" ? "\\u003c" : nil })
    }

    fileprivate mutating func append(_ street: Street, isFirst: Bool) {
        var members: Record = .bare
        members["name"] = .text(street.name)
        members["rank"] =
            switch street.kind {
            case .motorway, .primary, .secondary: .word("main")
            case .residential, .service: .word("minor")
            case .path: .word("path")
            }
        openObject(with: members, isFirst: isFirst)
        append(",\"line\":")
        var line = PackedLine()
        for point in street.points { line.append(point, at: nil, to: &self) }
        append("]}")
    }
}
