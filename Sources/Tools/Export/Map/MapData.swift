import Geo
import Geocoder
import PinfixAddressIndex
import PinfixRecords
import PinfixText

// The forms of the JSON that the map page's script reads.

/// Writes a line as one flat JSON array. Each point is its difference from the point before, which takes few digits:
/// north and east in ten-millionths of a degree, and then seconds if the line has times.
struct PackedLine {
    private var previous: (north: Int, east: Int, seconds: Int)?

    /// The first point opens the array. The caller closes it.
    mutating func append(_ place: Coordinate, at time: Timestamp?, to buffer: inout TextBuffer) {
        let north = Int((place.latitude * 1e7).rounded())
        let east = Int((place.longitude * 1e7).rounded())
        let seconds = time?.pageSeconds ?? 0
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

extension Timestamp {
    /// Seconds since 1970, or since midnight for a time with no date.
    var pageSeconds: Int { Int(sortKey / 1000) }
}

extension TextBuffer {
    /// Appends a member of the open object, whose value is a list of objects.
    package mutating func append(list name: String, of records: [Record], after separator: String = ",") {
        append("\(separator)\"\(name)\":[")
        for (index, record) in records.enumerated() {
            openObject(with: record, isFirst: index == 0)
            append(ascii: "}")
        }
        append(ascii: "]")
    }

    /// Begins an object in a JSON list, with the record's fields as its first members. The caller closes it.
    ///
    /// Every `<` is escaped, so that no name can end the `<script>` element that holds the JSON.
    package mutating func openObject(with record: Record, isFirst: Bool) {
        append(isFirst ? "{" : ",{")
        var members = TextBuffer()
        record.appendMembers(to: &members, isFirst: true)
        append(members.string.escaped { $0 == "<" ? "\\u003c" : nil })
    }

    mutating func append(_ street: Street, isFirst: Bool) {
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
        append(line: street.points)
        append(ascii: "}")
    }

    /// Appends a line that has no times.
    mutating func append(line points: [Coordinate]) {
        var line = PackedLine()
        for point in points { line.append(point, at: nil, to: &self) }
        append(points.isEmpty ? "[]" : "]")
    }
}
