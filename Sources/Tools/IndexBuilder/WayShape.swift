import Geocoder

/// The points of one way. A clipped map may lack some of its nodes, which breaks it into stretches.
struct WayShape: ~Copyable {
    private(set) var points: [GridPoint] = []
    private(set) var stretches: [Range<Int>] = []
    private var isWhole: Bool = true
    /// The houses among its nodes, if it is an interpolation line.
    private var houses: [(point: Int, offset: Int)] = []
    private var houseRecords: ByteBuffer = ByteBuffer()
    private var series: ByteBuffer = ByteBuffer()

    mutating func read(from located: inout SortedRecords, slots: Range<UInt64>) {
        points.removeAll(keepingCapacity: true)
        stretches.removeAll(keepingCapacity: true)
        houses.removeAll()
        houseRecords.removeAll()
        var start = 0
        for slot in slots {
            guard located.key == slot else {
                if start < points.count { stretches.append(start..<points.count) }
                start = points.count
                continue
            }
            var record = located.payload
            points.append(GridPoint(stored: record.take(8)))
            if !record.isAtEnd { houses.append((points.count - 1, houseRecords.count)) }
            houseRecords.append(record)
            located.advance()
        }
        if start < points.count { stretches.append(start..<points.count) }
        isWhole = points.count == slots.count
    }

    mutating func add(_ meaning: Meaning, to features: FeatureSink) {
        let isRing = isWhole && points.count >= 4 && points.first == points.last
        if isRing, let border = meaning.border { features.add(border, line: points[...]) }
        switch meaning.layer {
        case .houses where isRing, .areas where isRing: features.add(meaning, ring: points.dropLast())
        case .houses, .streets: for stretch in stretches { features.add(meaning, line: points[stretch]) }
        case .interpolations: addSpans(of: meaning, to: features)
        case .areas, .towns, .villages, .borders, .samples: break
        }
    }

    /// Adds the line from each house to the next.
    private mutating func addSpans(of way: Meaning, to features: FeatureSink) {
        for (from, to) in zip(houses, houses.dropFirst()) {
            guard let start = Meaning.first(.houses, among: houseRecords.reader.skipping(from.offset)),
                let end = Meaning.first(.houses, among: houseRecords.reader.skipping(to.offset)),
                let numbers = NumberSeries(
                    from: start.number.string ?? "", to: end.number.string ?? "", rule: way.number.string ?? "")
            else { continue }
            series.removeAll()
            for byte in numbers.stored.utf8 { series.append(byte: byte) }
            var span = Meaning(.interpolations, number: series.reader, name: way.name.or(start.name).or(end.name))
            span.locality = start.locality.or(end.locality).or(way.locality)
            features.add(span, wholeLine: points[from.point...to.point])
        }
    }
}
