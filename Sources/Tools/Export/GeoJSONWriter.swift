import Geo
import PinfixLinux
import PinfixRecords
import PinfixText

/// RFC 7946: a point for each waypoint and a line for each track, cut where it crosses the 180th meridian.
final class GeoJSONWriter: JourneyWriter {
    private let output: Output
    private let coordinates: Spool = Spool()
    private let times: Spool = Spool()
    private var hasFeature: Bool = false
    private var track: Int = 0
    private var count: Int = 0
    private var start: Timestamp?
    private var newest: Record?

    init(_ output: Output) {
        self.output = output
        output.buffer.append("{\"type\":\"FeatureCollection\",\"features\":[")
    }

    func add(waypoint: Record) throws(Failure) {
        guard let place = waypoint.coordinate else { return }
        beginFeature("Point")
        output.buffer.append(position: place, altitude: waypoint.number("alt_m"))
        output.buffer.append("},\"properties\":{\"time\":\"\(waypoint.time.iso8601)\",\"event\":\"\(waypoint.event)\"")
        var properties = waypoint
        for key in ["lat", "lon", "time", "event"] { properties[key] = nil }
        properties.appendMembers(to: &output.buffer, isFirst: false)
        output.buffer.append("}}")
        try output.drain()
    }

    func add(point: Record, toTrack number: Int) throws(Failure) {
        guard let place = point.coordinate else { return }
        track = number
        if let newest, let from = newest.coordinate, abs(place.longitude - from.longitude) > 180 {
            let edge: Double = from.longitude > 0 ? 180 : -180
            let span = place.longitude + 2 * edge - from.longitude
            let share = span == 0 ? 0 : (edge - from.longitude) / span
            let latitude = from.latitude + share * (place.latitude - from.latitude)
            let time = newest.time.advanced(by: point.time.elapsed(since: newest.time) * share)
            let altitude = newest.number("alt_m")
            try extend(to: Coordinate(latitude: latitude, longitude: edge) ?? from, altitude: altitude, at: time)
            try writeLine(until: time)
            try extend(to: Coordinate(latitude: latitude, longitude: -edge) ?? place, altitude: altitude, at: time)
        }
        try extend(to: place, altitude: point.number("alt_m"), at: point.time)
        newest = point
    }

    func endTrack() throws(Failure) {
        guard var last = newest else { return }
        newest = nil
        if count > 1 { return try writeLine(until: last.time) }
        // A line needs two points.
        coordinates.buffer.removeAll()
        times.buffer.removeAll()
        count = 0
        last["track"] = .integer(track)
        try add(waypoint: last)
    }

    func add(event: Record) {}

    func finish() throws(Failure) {
        output.buffer.append("\n]}\n")
        try output.finish()
    }

    private func extend(to place: Coordinate, altitude: Double?, at time: Timestamp) throws(Failure) {
        if count == 0 { start = time }
        coordinates.buffer.append(ascii: count == 0 ? "[" : ",")
        coordinates.buffer.append(position: place, altitude: altitude)
        times.buffer.append(count == 0 ? "[\"" : ",\"")
        times.buffer.append(time)
        times.buffer.append(ascii: "\"")
        count += 1
        try coordinates.spill()
        try times.spill()
    }

    private func writeLine(until end: Timestamp) throws(Failure) {
        beginFeature("LineString")
        try coordinates.move(to: output)
        output.buffer.append("]},\"properties\":{\"time\":\"\((start ?? end).iso8601)\",\"event\":\"track\",")
        output.buffer.append("\"track\":\(String(track)),\"end\":\"\(end.iso8601)\",\"coordTimes\":")
        try times.move(to: output)
        output.buffer.append("]}}")
        count = 0
    }

    private func beginFeature(_ geometry: String) {
        output.buffer.append(hasFeature ? ",\n" : "\n")
        output.buffer.append("{\"type\":\"Feature\",\"geometry\":{\"type\":\"\(geometry)\",\"coordinates\":")
        hasFeature = true
    }
}

extension TextBuffer {
    fileprivate mutating func append(position place: Coordinate, altitude: Double?) {
        append(ascii: "[")
        append(place.longitude, decimals: 8)
        append(ascii: ",")
        append(place.latitude, decimals: 8)
        if let altitude {
            append(ascii: ",")
            append(altitude, decimals: 3, trimmingZeros: true)
        }
        append(ascii: "]")
    }
}
