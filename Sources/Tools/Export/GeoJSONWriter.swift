import Geo
import PinfixLinux
import PinfixRecords
import PinfixText

/// Writes GeoJSON (RFC 7946): a point for each waypoint, and a line for each track.
///
/// It departs from the RFC in one point. A height is above mean sea level, as most programs expect, and not above the
/// ellipsoid.
final class GeoJSONWriter: JourneyWriter {
    private let output: Output
    /// The open line's coordinates and times. They are two separate lists in the output, so each waits in a spool.
    ///
    /// Readers take a missing height for 0, or refuse the line. So the line has heights only if every point has one,
    /// and until that is known its coordinates are kept in both forms.
    private let coordinates: Spool
    private let coordinatesWithHeights: Spool
    private var lacksHeight: Bool = false
    private let times: Spool
    private var hasFeature: Bool = false
    private var track: Int = 0
    private var pointsInLine: Int = 0
    private var lineStart: Timestamp?
    private var newest: PlacedEvent?

    init(_ output: Output) {
        self.output = output
        coordinates = Spool(for: output)
        coordinatesWithHeights = Spool(for: output)
        times = Spool(for: output)
        output.buffer.append("{\"type\":\"FeatureCollection\",\"features\":[")
    }

    func add(waypoint: PlacedEvent) throws(Failure) { try writePoint(waypoint, track: nil) }

    func add(point: PlacedEvent, toTrack number: Int) throws(Failure) {
        track = number
        if let newest, abs(point.coordinate.longitude - newest.coordinate.longitude) > 180 {
            try cutAtAntimeridian(from: newest, to: point)
        }
        try extendLine(to: point.coordinate, altitude: point.fix.altitude, at: point.time)
        newest = point
    }

    func endTrack() throws(Failure) {
        guard let last = newest.take() else { return }
        if pointsInLine > 1 { return try writeLine(until: last.time) }
        // A line needs two points, so a track of one is written as a point.
        clearLine()
        try writePoint(last, track: track)
    }

    func finish() throws(Failure) {
        output.buffer.append("\n]}\n")
        try output.finish()
    }

    private func writePoint(_ point: PlacedEvent, track: Int?) throws(Failure) {
        beginFeature("Point")
        output.buffer.append(position: point.coordinate, altitude: point.fix.altitude)
        output.buffer.append("},\"properties\":{\"time\":\"\(point.time.iso8601)\",\"event\":\"\(point.record.event)\"")
        var properties = point.record
        properties[.lat] = nil
        properties[.lon] = nil
        if let track { properties[.track] = .integer(track) }
        properties.appendMembers(to: &output.buffer, isFirst: false)
        output.buffer.append("}}")
        try output.drain()
    }

    /// RFC 7946 asks that no line cross the 180th meridian. This ends the line on the meridian, at the place and time
    /// of the crossing, and starts a new line there on the other side.
    private func cutAtAntimeridian(from start: PlacedEvent, to end: PlacedEvent) throws(Failure) {
        let from = start.coordinate
        let to = end.coordinate
        let meridian: Double = from.longitude > 0 ? 180 : -180
        let degreesEast = to.longitude + 2 * meridian - from.longitude
        let fraction = degreesEast == 0 ? 0 : (meridian - from.longitude) / degreesEast
        let latitude = from.latitude + fraction * (to.latitude - from.latitude)
        let time = start.time.advanced(by: end.time.elapsed(since: start.time) * fraction)
        let altitude = start.fix.altitude
        try extendLine(to: Coordinate(latitude: latitude, longitude: meridian) ?? from, altitude: altitude, at: time)
        try writeLine(until: time)
        try extendLine(to: Coordinate(latitude: latitude, longitude: -meridian) ?? to, altitude: altitude, at: time)
    }

    private func extendLine(to place: Coordinate, altitude: Metres?, at time: Timestamp) throws(Failure) {
        if pointsInLine == 0 { lineStart = time }
        coordinates.buffer.append(ascii: pointsInLine == 0 ? "[" : ",")
        coordinates.buffer.append(position: place, altitude: nil)
        if altitude == nil { lacksHeight = true }
        if !lacksHeight {
            coordinatesWithHeights.buffer.append(ascii: pointsInLine == 0 ? "[" : ",")
            coordinatesWithHeights.buffer.append(position: place, altitude: altitude)
        }
        times.buffer.append(pointsInLine == 0 ? "[\"" : ",\"")
        times.buffer.append(time)
        times.buffer.append(ascii: "\"")
        pointsInLine += 1
        try coordinates.spill()
        try coordinatesWithHeights.spill()
        try times.spill()
    }

    private func writeLine(until end: Timestamp) throws(Failure) {
        beginFeature("LineString")
        try (lacksHeight ? coordinates : coordinatesWithHeights).move(to: output)
        output.buffer.append("]},\"properties\":{\"time\":\"\((lineStart ?? end).iso8601)\",\"event\":\"track\",")
        output.buffer.append("\"track\":\(String(track)),\"end\":\"\(end.iso8601)\",\"coordTimes\":")
        try times.move(to: output)
        output.buffer.append("]}}")
        clearLine()
    }

    private func clearLine() {
        for spool in [coordinates, coordinatesWithHeights, times] { spool.removeAll() }
        lacksHeight = false
        pointsInLine = 0
    }

    private func beginFeature(_ geometry: String) {
        output.buffer.append(hasFeature ? ",\n" : "\n")
        output.buffer.append("{\"type\":\"Feature\",\"geometry\":{\"type\":\"\(geometry)\",\"coordinates\":")
        hasFeature = true
    }
}

extension TextBuffer {
    fileprivate mutating func append(position place: Coordinate, altitude: Metres?) {
        append(ascii: "[")
        append(place.longitude, decimals: 8)
        append(ascii: ",")
        append(place.latitude, decimals: 8)
        if let altitude {
            append(ascii: ",")
            append(altitude.value, decimals: 3, trimmingZeros: true)
        }
        append(ascii: "]")
    }
}
