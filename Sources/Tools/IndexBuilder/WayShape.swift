import Geocoder

/// The points of one way. A clipped map may lack some of its nodes, which breaks it into stretches.
struct WayShape {
    private(set) var points: [GridPoint] = []
    private(set) var stretches: [Range<Int>] = []
    private var isWhole: Bool = true
    /// The houses among its nodes, if it is an interpolation line.
    private var houses: [(point: Int, meaning: [UInt8])] = []

    mutating func read(from located: inout SortedRecords, slots: Range<UInt64>) {
        points.removeAll(keepingCapacity: true)
        stretches.removeAll(keepingCapacity: true)
        houses.removeAll()
        var start = 0
        for slot in slots {
            guard located.key == slot else {
                if start < points.count { stretches.append(start..<points.count) }
                start = points.count
                continue
            }
            var record = located.payload
            points.append(GridPoint(stored: record.take(8)))
            if !record.isAtEnd { houses.append((points.count - 1, Array(record.rest))) }
            located.advance()
        }
        if start < points.count { stretches.append(start..<points.count) }
        isWhole = points.count == slots.count
    }

    func add(_ meaning: Meaning, to features: FeatureSink) {
        let isRing = isWhole && points.count >= 4 && points.first == points.last
        if isRing, let border = meaning.border { features.add(border, line: points[...]) }
        switch meaning.layer {
        case .houses where isRing, .areas where isRing: features.add(meaning, ring: points.dropLast())
        case .houses, .streets: for stretch in stretches { features.add(meaning, line: points[stretch]) }
        case .interpolations:
            for (start, end) in zip(houses, houses.dropFirst()) {
                start.meaning.withUnsafeBytes { from in
                    end.meaning.withUnsafeBytes { to in
                        addSpan(of: meaning, from: from, to: to, line: points[start.point...end.point], to: features)
                    }
                }
            }
        case .areas, .towns, .villages, .borders, .samples: break
        }
    }

    private func addSpan(
        of way: Meaning, from: UnsafeRawBufferPointer, to: UnsafeRawBufferPointer, line: ArraySlice<GridPoint>,
        to features: FeatureSink
    ) {
        guard let start = Meaning.first(.houses, among: ByteReader(from)),
            let end = Meaning.first(.houses, among: ByteReader(to)),
            let series = NumberSeries(
                from: start.number.string ?? "", to: end.number.string ?? "", rule: way.number.string ?? "")
        else { return }
        Array(series.stored.utf8).withUnsafeBytes { stored in
            var span = Meaning(.interpolations, number: ByteReader(stored))
            span.name = way.name.or(start.name).or(end.name)
            span.locality = start.locality.or(end.locality).or(way.locality)
            features.add(span, wholeLine: line)
        }
    }
}
