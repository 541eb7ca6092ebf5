import Geo
import Geocoder
import PinfixAddressIndex
import PinfixLinux
import PinfixRecords
import PinfixText

/// Gathers the data that the page's script reads.
final class MapWriter: JourneyWriter {
    private let page: MapPage
    private let output: Output
    private let pins: Spool = Spool()
    private let tracks: Spool = Spool()
    private var hasPin: Bool = false
    private var hasTrack: Bool = false
    private var line: PackedLine?
    private var trackEnd: Record?
    /// Held back, since the newest place of all is drawn differently.
    private var newest: (record: Record, isPin: Bool)?
    private var regions: [String: Region] = [:]
    private var surroundings: Surroundings = Surroundings()
    private var travelled: Metres = Metres(0)
    private var days: ClosedRange<CalendarDate>?

    init(page: MapPage, output: Output) {
        self.page = page
        self.output = output
    }

    func add(waypoint: Record) throws(Failure) {
        try note(waypoint, isPin: true)
        if !waypoint.locatesReceiver { try write(pin: waypoint, isLast: false) }
    }

    func add(point: Record, toTrack number: Int) throws(Failure) {
        try note(point, isPin: false)
        defer { trackEnd = point }
        guard let previous = trackEnd, let from = previous.coordinate, let to = point.coordinate else { return }
        travelled = travelled + from.distance(to: to)
        if line == nil {
            if hasTrack { tracks.buffer.append(",\n") }
            line = PackedLine()
            hasTrack = true
            line?.append(from, at: previous.time, to: &tracks.buffer)
        }
        line?.append(to, at: point.time, to: &tracks.buffer)
        try tracks.spill()
    }

    /// A track of one point is too small to see as a line, so it gets a pin.
    func endTrack() throws(Failure) {
        defer {
            line = nil
            trackEnd = nil
        }
        guard line == nil, let trackEnd else { return tracks.buffer.append(ascii: "]") }
        if newest?.record == trackEnd { newest?.isPin = true } else { try write(pin: trackEnd, isLast: false) }
    }

    func add(event: Record) throws(Failure) {
        if event.locatesReceiver { try note(event, isPin: false) }
        guard let name = event.text("region"), let radius = event.number("region_radius_m"), radius > 0,
            let latitude = event.number("region_lat"), let longitude = event.number("region_lon"),
            let centre = Coordinate(latitude: latitude, longitude: longitude)
        else { return }
        regions[name] = Region(name: name, centre: centre, radius: Metres(radius))
    }

    func finish() throws(Failure) {
        if var last = newest?.record {
            if newest?.isPin == false { last.event = "position" }
            try write(pin: last, isLast: true)
        }
        for region in page.regions { regions[region.name] = region }
        if !hasPin { for region in regions.values { surroundings.add(region.centre) } }
        try page.write(to: output) { () throws(Failure) in try writeData() }
    }

    private func note(_ record: Record, isPin: Bool) throws(Failure) {
        if let place = record.coordinate { surroundings.add(place) }
        if let day = record.time.date { days = min(days?.lowerBound ?? day, day)...max(days?.upperBound ?? day, day) }
        guard record.locatesReceiver else { return }
        if let newest, newest.isPin { try write(pin: newest.record, isLast: false) }
        newest = (record, isPin)
    }

    private func write(pin record: Record, isLast: Bool) throws(Failure) {
        var pin: Record = .bare
        pin["kind"] = .word(["fix", "visit", "tag"].contains(record.event) ? record.event : "position")
        pin["last"] = isLast ? .flag(true) : nil
        pin["time"] = .time(record.timestamp("arrival") ?? record.time)
        if let place = record.coordinate { pin.add(place) }
        for key in ["name", "address", "match", "note", "category", "departure"] {
            pin[key] = .nonEmpty(record.text(key))
        }
        pin["accuracy"] = .rounded(record.number("accuracy_m"), decimals: 2)
        pin["seconds"] = .rounded(record.number("duration_s"), decimals: 0)
        let speed = record.number("speed_mps")
        // A standing receiver's course is noise.
        let course = speed ?? 1 >= 0.5 ? record.number("course_deg") : nil
        pin["heading"] = .rounded(record.number("heading_deg") ?? course, decimals: 1)
        pin["speed"] = .rounded(speed, decimals: 2)
        if record.event == "tag", let name = record.text("name") {
            let command = MoveCommand(tag: name, flags: page.tagFlags)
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

/// A line as a JSON array of differences, which are short: ten-millionths of a degree, and seconds if it has times.
private struct PackedLine {
    private var previous: (north: Int, east: Int, seconds: Int)?

    /// The caller closes the array.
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
    /// Begins an object of a JSON list. It has no `<`, so that no name can end the script element that holds it.
    fileprivate mutating func openObject(with record: Record, isFirst: Bool) {
        append(isFirst ? "{" : ",\n{")
        var members = TextBuffer()
        record.appendMembers(to: &members, isFirst: true)
        append(members.string) { $0 == "<" ? "\\u003c" : nil }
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
