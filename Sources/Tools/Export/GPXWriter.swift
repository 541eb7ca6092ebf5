import Geo
import PinfixLinux
import PinfixLocation
import PinfixMotion
import PinfixRecords
import PinfixText

/// Writes GPX 1.1. Its schema requires every waypoint to come before the first track, so track points wait in a spool.
final class GPXWriter: JourneyWriter {
    fileprivate static let pointOpening: StaticString = "    <trkpt"
    fileprivate static let pointClosing: StaticString = "</trkpt>\n"

    let needsTrips: Bool = true
    private let output: Output
    private let points: Spool
    /// The layout of the journal that is being read, and the tracks of those before it.
    private var layout: TrackLayout = TrackLayout()
    private var tracks: [TrackLayout.Track] = []

    init(_ output: Output) {
        self.output = output
        points = Spool(for: output)
        output.buffer.append(
            """
            <?xml version="1.0" encoding="UTF-8"?>
            <gpx version="1.1" creator="pinfix" xmlns="http://www.topografix.com/GPX/1/1"
                 xmlns:gpxtpx="http://www.garmin.com/xmlschemas/TrackPointExtension/v2">

            """)
    }

    func add(waypoint: PlacedEvent) throws(Failure) {
        output.buffer.append(waypoint: waypoint)
        try output.drain()
    }

    func add(point: PlacedEvent, toTrack number: Int) throws(Failure) {
        let start = points.count
        points.buffer.append(trackPoint: point)
        layout.add(pointAt: point.time, bytes: start..<points.count)
        try points.spill()
    }

    func endTrack() { layout.addGap() }

    func endJournal(trips: [TripList.Listed]) {
        tracks += layout.tracks(of: trips.map { $0.trip })
        layout = TrackLayout()
    }

    func finish() throws(Failure) {
        for track in tracks where track.pointCount == 1 { try writeWaypoint(fromPointAt: track.segments[0]) }
        // Some importers read only the first track, so the trips come first.
        for track in tracks where track.pointCount > 1 && track.trip != nil { try write(track) }
        for track in tracks where track.pointCount > 1 && track.trip == nil { try write(track) }
        output.buffer.append("</gpx>\n")
        try output.finish()
    }

    private func write(_ track: TrackLayout.Track) throws(Failure) {
        output.buffer.append("  <trk><name>\(track.start.iso8601)</name>")
        if track.trip == nil { output.buffer.append("<desc>Not part of a trip</desc>") }
        for segment in track.segments {
            output.buffer.append("<trkseg>\n")
            try points.copy(segment, to: output)
            output.buffer.append("  </trkseg>")
        }
        output.buffer.append("</trk>\n")
    }

    /// Some importers refuse a track of one point. A `wpt` may hold all that a `trkpt` does, so only the tags change.
    private func writeWaypoint(fromPointAt bytes: Range<Int>) throws(Failure) {
        let content = bytes.dropFirst(Self.pointOpening.utf8CodeUnitCount).dropLast(Self.pointClosing.utf8CodeUnitCount)
        output.buffer.append("  <wpt")
        try points.copy(content, to: output)
        output.buffer.append("</wpt>\n")
    }
}

// The schema fixes the order of a point's child elements.
extension TextBuffer {
    /// An upper bound on the bytes of a point apart from its texts: its tags, its time, and at most seven numbers.
    private static let roomForMarkup: Int = 400 + ByteWriter.roomForTime + 7 * ByteWriter.roomForNumber

    fileprivate mutating func append(waypoint: PlacedEvent) {
        let tag = waypoint.tag
        let time = (waypoint.stay?.arrival ?? waypoint.time).withoutLeapSecond
        let address = waypoint.address?.xmlEscaped
        let number = waypoint.event?.fixNumber.map { "Fix \(String($0)): " } ?? ""
        let name = number + (tag?.name.xmlEscaped ?? address ?? time.iso8601)
        let note = tag?.note?.xmlEscaped
        let type = tag?.category?.xmlEscaped ?? waypoint.name.rawValue
        let roomForTexts = [name, note, address, type].reduce(0) { $0 + ($1?.utf8.count ?? 0) }
        append(room: Self.roomForMarkup + roomForTexts) { writer in
            writer.append(markup: "  <wpt")
            writer.append(placeOf: waypoint.fix, at: time)
            writer.append("<name>", name, "</name>")
            writer.append("<cmt>", note, "</cmt>")
            writer.append("<desc>", address, "</desc>")
            writer.append("<type>", type, "</type>")
            writer.append(qualityOf: waypoint.fix)
            writer.append(markup: "</wpt>\n")
        }
    }

    fileprivate mutating func append(trackPoint point: PlacedEvent) {
        let fix = point.fix
        let address = point.address?.xmlEscaped
        append(room: Self.roomForMarkup + (address?.utf8.count ?? 0)) { writer in
            writer.append(markup: GPXWriter.pointOpening)
            writer.append(placeOf: fix, at: point.time.withoutLeapSecond)
            writer.append("<desc>", address, "</desc>")
            writer.append(qualityOf: fix)
            if fix.metresPerSecond != nil || fix.course != nil {
                writer.append(markup: "<extensions><gpxtpx:TrackPointExtension>")
                writer.append("<gpxtpx:speed>", fix.metresPerSecond, "</gpxtpx:speed>")
                writer.append("<gpxtpx:course>", fix.course?.value, "</gpxtpx:course>")
                writer.append(markup: "</gpxtpx:TrackPointExtension></extensions>")
            }
            writer.append(markup: GPXWriter.pointClosing)
        }
    }
}

extension ByteWriter {
    /// Ends a point's opening tag with its coordinates, and appends its height and time.
    fileprivate mutating func append(placeOf fix: Fix, at time: Timestamp) {
        // The schema allows a longitude of -180 but not of 180, which is the same meridian.
        let roundsTo180 = fix.coordinate.longitude >= 179.999_999_995
        append(markup: " lat=\"")
        append(fix.coordinate.latitude, decimals: 8)
        append(markup: "\" lon=\"")
        append(roundsTo180 ? -180 : fix.coordinate.longitude, decimals: 8)
        append(markup: "\">")
        append("<ele>", fix.altitude?.value, "</ele>")
        // The schema does not allow a time without a date.
        guard time.date != nil else { return }
        append(markup: "<time>")
        append(time)
        append(markup: "</time>")
    }

    fileprivate mutating func append(qualityOf fix: Fix) {
        if let count = fix.satellitesUsed, count >= 0 { append("<sat>", Double(count), "</sat>") }
        append("<hdop>", fix.hdop, "</hdop>")
    }

    /// Appends nothing if `number` is nil.
    @inline(__always)
    fileprivate mutating func append(_ openingTag: StaticString, _ number: Double?, _ closingTag: StaticString) {
        guard let number else { return }
        append(markup: openingTag)
        append(number, decimals: 4, trimmingZeros: true)
        append(markup: closingTag)
    }

    /// Appends nothing if `escapedText` is nil.
    @inline(__always)
    fileprivate mutating func append(_ openingTag: StaticString, _ escapedText: String?, _ closingTag: StaticString) {
        guard let escapedText else { return }
        append(markup: openingTag)
        append(escapedText)
        append(markup: closingTag)
    }
}

extension Timestamp {
    /// XML Schema does not allow 23:59:60, so a leap second becomes the last millisecond before it.
    fileprivate var withoutLeapSecond: Timestamp {
        Timestamp(date: date, millisecondOfDay: min(millisecondOfDay, Int32(Self.millisecondsPerDay - 1)))
    }
}

extension String {
    fileprivate var xmlEscaped: String {
        escaped { scalar in
            switch scalar {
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
