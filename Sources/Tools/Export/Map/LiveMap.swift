import Geo
import Geocoder
import PinfixAddressIndex
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText

/// The parts of the exported map's data, each as JSON of a bounded size, for a page that loads them as it needs them.
package enum LiveMap {
    private static let mostTags: Int = 500
    /// In a city this many pieces cover about 2 km by 2 km. In a wider view, the small streets are left out first.
    private static let mostStreets: Int = 1500
    private static let mostTowns: Int = 200
    /// In degrees. A search reads all that an index has in its area, so a wider view gets no streets, or no towns.
    private static let widestForStreets: Double = 1
    private static let widestForTowns: Double = 6

    /// The journey's tracks, and its tags as pins.
    package static func track(of journey: Journey, units: Units) throws(Failure) -> [UInt8] {
        let sketch = TrackSketch()
        try journey.write(to: sketch)
        var buffer = pins(for: sketch.tags, units: units)
        buffer.append(",\n\"tracks\":[")
        for (index, points) in sketch.lines.enumerated() {
            if index > 0 { buffer.append(",\n") }
            buffer.append(line: points.compactMap { $0.coordinate })
        }
        buffer.append("]}")
        return buffer.bytes
    }

    package static func tags(_ tags: [Tag], units: Units) -> [UInt8] {
        var buffer = pins(for: tags, units: units)
        buffer.append(ascii: "}")
        return buffer.bytes
    }

    /// The streets and the towns in an area.
    package static func streets(southWest: Coordinate, northEast: Coordinate, from geocoder: Geocoder) -> [UInt8] {
        let height = northEast.latitude - southWest.latitude
        let width = Degrees(northEast.longitude - southWest.longitude).normalized.value
        var streets: [Street] = []
        var surroundings = Surroundings()
        if max(height, width) <= widestForStreets {
            streets = geocoder.streets(southWest: southWest, northEast: northEast, limit: mostStreets)
        }
        if max(height, width) <= widestForTowns { for corner in [southWest, northEast] { surroundings.add(corner) } }
        let towns = surroundings.towns(from: geocoder).towns.sorted { $0.kind.rawValue < $1.kind.rawValue }
        var buffer = TextBuffer()
        buffer.append("{\"streets\":[")
        for (index, street) in streets.enumerated() { buffer.append(street, isFirst: index == 0) }
        buffer.append(ascii: "]")
        buffer.append(list: "towns", of: towns.prefix(mostTowns).map { $0.mapItem })
        buffer.append(ascii: "}")
        return buffer.bytes
    }

    /// The trips and each day's total. `since` tells the page where they begin, if the box has chosen that.
    package static func trips(_ logbook: Logbook, since: String?) -> [UInt8] {
        var offsets = ZoneOffsets()
        logbook.cover(&offsets)
        var heading: Record = .bare
        heading["since"] = .text(since ?? "")
        var buffer = TextBuffer()
        buffer.openObject(with: heading, isFirst: true)
        buffer.append(list: "trips", of: logbook.mapTrips)
        buffer.append(list: "totals", of: logbook.mapTotals)
        buffer.append(list: "offsets", of: offsets.mapItems)
        buffer.append(ascii: "}")
        return buffer.bytes
    }

    /// Opens an object with the newest tags, and with the offsets of local time that their times need.
    private static func pins(for tags: [Tag], units: Units) -> TextBuffer {
        let newest = tags.suffix(mostTags)
        var offsets = ZoneOffsets()
        for tag in newest { offsets.cover(tag.fixTime) }
        var buffer = TextBuffer()
        buffer.append(list: "pins", of: newest.map { PlacedEvent($0).pin(units: units) }, after: "{")
        buffer.append(list: "offsets", of: offsets.mapItems)
        return buffer
    }
}
