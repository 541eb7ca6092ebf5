import Geo
import PinfixLinux
import PinfixRecords
import PinfixText

/// GPX 1.1, whose schema wants every waypoint before the first track.
final class GPXWriter: JourneyWriter {
    private let output: Output
    private let tracks: Spool = Spool()
    private var isInTrack: Bool = false

    init(_ output: Output) {
        self.output = output
        output.buffer.append(
            """
            <?xml version="1.0" encoding="UTF-8"?>
            <gpx version="1.1" creator="pinfix" xmlns="http://www.topografix.com/GPX/1/1"
                 xmlns:gpxtpx="http://www.garmin.com/xmlschemas/TrackPointExtension/v2">

            """)
    }

    func add(waypoint: Record) throws(Failure) {
        output.buffer.append("  ")
        output.buffer.append(gpx: waypoint, as: "wpt")
        try output.drain()
    }

    func add(point: Record, toTrack number: Int) throws(Failure) {
        if !isInTrack { tracks.buffer.append("  <trk><name>\(point.time.iso8601)</name><trkseg>\n") }
        isInTrack = true
        tracks.buffer.append("    ")
        tracks.buffer.append(gpx: point, as: "trkpt")
        try tracks.spill()
    }

    func endTrack() {
        tracks.buffer.append("  </trkseg></trk>\n")
        isInTrack = false
    }

    func add(event: Record) {}

    func finish() throws(Failure) {
        try tracks.move(to: output)
        output.buffer.append("</gpx>\n")
        try output.finish()
    }
}

extension TextBuffer {
    /// The children come in the order that the schema demands.
    fileprivate mutating func append(gpx record: Record, as element: String) {
        guard let place = record.coordinate else { return }
        let isWaypoint = element == "wpt"
        append("<\(element) lat=\"")
        append(place.latitude, decimals: 8)
        append("\" lon=\"")
        // The schema's longitudes stop short of 180.
        append(place.longitude < 179.999_999_995 ? place.longitude : -180, decimals: 8)
        append("\">")
        append(element: "ele", number: record.number("alt_m"))
        // XML Schema knows no leap second, and no time without a date.
        var time = record.timestamp("arrival") ?? record.time
        time.millisecondOfDay = min(time.millisecondOfDay, 86_399_999)
        append(element: "time", text: time.date == nil ? nil : time.iso8601)
        if isWaypoint { append(element: "name", text: record.text("name") ?? record.text("address") ?? time.iso8601) }
        append(element: "cmt", text: record.text("note"))
        append(element: "desc", text: record.text("address"))
        if isWaypoint { append(element: "type", text: record.text("category") ?? record.event) }
        append(element: "sat", number: record.number("sats").flatMap { $0 >= 0 ? $0.rounded() : nil })
        append(element: "hdop", number: record.number("hdop"))
        let speed = record.number("speed_mps")
        let course = record.number("course_deg")
        if !isWaypoint, speed != nil || course != nil {
            append("<extensions><gpxtpx:TrackPointExtension>")
            append(element: "gpxtpx:speed", number: speed)
            append(element: "gpxtpx:course", number: course)
            append("</gpxtpx:TrackPointExtension></extensions>")
        }
        append("</\(element)>\n")
    }

    private mutating func append(element: String, number: Double?) {
        guard let number else { return }
        append(element: element) { $0.append(number, decimals: 4, trimmingZeros: true) }
    }

    private mutating func append(element: String, text: String?) {
        guard let text else { return }
        append(element: element) { buffer in
            buffer.append(text) {
                switch $0 {
                case "<": "&lt;"
                case ">": "&gt;"
                case "&": "&amp;"
                case "\n": "&#10;"
                case "\r": "&#13;"
                default: nil
                }
            }
        }
    }

    private mutating func append(element: String, content: (inout TextBuffer) -> Void) {
        append(ascii: "<")
        append(element)
        append(ascii: ">")
        content(&self)
        append("</")
        append(element)
        append(ascii: ">")
    }
}
