import PinfixAddressIndex

/// The points of one way. A clipped extract may lack some of its nodes, which breaks it into stretches.
struct WayShape: ~Copyable {
    private(set) var points: [GridPoint] = []
    /// The ranges of `points` that have no node missing between them.
    private(set) var stretches: [Range<Int>] = []
    private(set) var isWhole: Bool = true
    /// The houses on an interpolation line. Each has an index in `points` and an offset in `houseRecords`.
    private var houses: [(point: Int, offset: Int)] = []
    private var houseRecords: ByteBuffer = ByteBuffer()
    private var series: ByteBuffer = ByteBuffer()

    /// Reads the way whose nodes have these slots. A slot with no record is a node that the extract lacks.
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
            points.append(GridPoint(stored: record.take(GridPoint.storedSize)))
            if !record.isAtEnd { houses.append((points.count - 1, houseRecords.count)) }
            houseRecords.append(record)
            located.advance()
        }
        if start < points.count { stretches.append(start..<points.count) }
        isWhole = points.count == slots.count
    }

    mutating func add(_ attributes: Attributes, to features: FeatureSink) {
        let isRing = isWhole && points.count >= 4 && points.first == points.last
        if isRing, let border = attributes.border { features.add(border, line: points[...]) }
        switch attributes.layer {
        case .houses where isRing, .areas where isRing: features.add(attributes, ring: points.dropLast())
        case .places where isRing: features.add(attributes.sized(points[...].squareMetres), ring: points.dropLast())
        case .buildings where isRing: features.add(building: attributes, closedRing: points[...])
        case .houses, .streets: for stretch in stretches { features.add(attributes, line: points[stretch]) }
        case .interpolations: addSpans(of: attributes, to: features)
        case .areas, .towns, .villages, .borders, .samples, .places, .buildings: break
        }
    }

    /// Cuts an interpolation line into one feature for each span between two houses.
    private mutating func addSpans(of way: Attributes, to features: FeatureSink) {
        for (from, to) in zip(houses, houses.dropFirst()) {
            guard let start = Attributes.first(.houses, among: houseRecords.reader.skipping(from.offset)),
                let end = Attributes.first(.houses, among: houseRecords.reader.skipping(to.offset)),
                let numbers = NumberSeries(
                    from: start.number.string ?? "", to: end.number.string ?? "", rule: way.number.string ?? "")
            else { continue }
            series.removeAll()
            for byte in numbers.stored.utf8 { series.append(byte: byte) }
            var span = Attributes(
                layer: .interpolations, number: series.reader, name: way.name.or(start.name).or(end.name))
            span.parts = start.parts.or(end.parts).or(way.parts)
            features.add(span, wholeLine: points[from.point...to.point])
        }
    }
}

/// The ways of a relation, joined into rings.
struct Outline {
    private var lines: [[GridPoint]] = []
    private var innerLines: Set<Int> = []

    mutating func add(isInner: Bool, line: [GridPoint]) {
        if isInner { innerLines.insert(lines.count) }
        lines.append(line)
    }

    func add(_ attributes: Attributes, to features: FeatureSink) {
        // A street that is mapped as an area, such as a square, is stored as the lines of its outline.
        let (outers, holes) = attributes.layer == .streets ? ([], []) : rings()
        if attributes.layer == .places {
            func area(of rings: [[GridPoint]]) -> Double { rings.reduce(0) { $0 + $1[...].squareMetres } }
            features.add(attributes.sized(area(of: outers) - area(of: holes)), rings: outers + holes)
        } else if attributes.layer == .buildings {
            // A courtyard is part of the premises, so holes are left out.
            for ring in outers { features.add(building: attributes, closedRing: (ring + ring.prefix(1))[...]) }
        } else if !outers.isEmpty {
            features.add(attributes, rings: outers + holes)
        } else if attributes.layer != .areas {
            // A house whose outline does not close can still be found by its lines. An open boundary is of no use.
            for line in lines { features.add(attributes, line: line[...]) }
        }
        if let border = attributes.border { for line in lines { features.add(border, line: line[...]) } }
    }

    /// Joins the lines end to end, and returns the rings that close. A hole is kept only if its outer ring closed.
    private func rings() -> (outers: [[GridPoint]], holes: [[GridPoint]]) {
        // The numbers of the lines that start or end at each point.
        var ends: [GridPoint: [Int]] = [:]
        for (number, line) in lines.enumerated() where line.count > 1 {
            for end in [line[0], line[line.count - 1]] { ends[end, default: []].append(number) }
        }
        var isUsed = lines.map { $0.count < 2 }
        var outers: [[GridPoint]] = []
        var inners: [[GridPoint]] = []
        for first in lines.indices where !isUsed[first] {
            isUsed[first] = true
            var ring = lines[first]
            while let end = ring.last, end != ring[0], let next = ends[end]?.popLast() {
                guard !isUsed[next] else { continue }
                isUsed[next] = true
                if lines[next][0] == end {
                    ring += lines[next].dropFirst()
                } else {
                    ring += lines[next].dropLast().reversed()
                }
            }
            guard ring.count >= 4, ring.popLast() == ring[0] else { continue }
            if innerLines.contains(first) { inners.append(ring) } else { outers.append(ring) }
        }
        let boxes = outers.map { Box(around: $0[...]) }
        let holes = inners.filter { hole in boxes.contains { $0.touches(Box(hole[0])) } }
        return (outers, holes)
    }
}
