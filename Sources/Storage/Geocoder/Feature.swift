/// One entry of a leaf, decoded as far as it is asked about.
struct Feature {
    private let file: IndexFile
    /// The leaf's labels, after the file offset that their strings are counted back from.
    private let labels: PageReader
    private let labelOffset: Int
    /// The house number as a field, then the lines or rings.
    private let body: PageReader
    private let isPolygon: Bool
    /// A box around it, whose south-west corner its points are counted from.
    private let cells: Box
    let kind: UInt8

    @inline(__always) init(_ bytes: PageReader, cells: Box, labels: PageReader, file: IndexFile) {
        var reader = bytes
        let flags = reader.byte()
        kind = flags >> 1
        isPolygon = flags & 1 == 1
        labelOffset = reader.varint()
        body = reader
        self.cells = cells
        self.labels = labels
        self.file = file
    }

    var houseNumber: String? {
        var reader = body
        return reader.field().string
    }

    subscript(part: LabelPart) -> String? {
        var reader = labels
        let base = reader.varint()
        reader = labels.skipping(labelOffset)
        var label = reader.field()
        for _ in 0..<part.rawValue { _ = label.varint() }
        let distance = label.varint()
        guard distance != 0 else { return nil }
        var record = file.record(at: base &- distance)
        return record.field().string
    }

    /// Visits each segment, a polygon's closing ones included. A lone point is a segment of no length.
    @inline(__always) func forEachSegment(_ visit: (GridPoint, GridPoint) -> Void) {
        var reader = body
        _ = reader.field()
        var point = GridPoint(x: cells.west, y: cells.south)
        while !reader.isAtEnd {
            let count = min(reader.varint(), reader.remaining)
            point = reader.point(after: point)
            let first = point
            for _ in 1..<max(count, 1) {
                let next = reader.point(after: point)
                visit(point, next)
                point = next
            }
            if isPolygon || count == 1 { visit(point, first) }
        }
    }

    var box: Box {
        var box = Box.empty
        forEachSegment { start, end in
            box.include(Box(start))
            box.include(Box(end))
        }
        return box
    }

    /// By the even-odd rule, which takes care of holes.
    func contains(_ point: GridPoint) -> Bool {
        guard isPolygon else { return false }
        // The 180th meridian is both edges of the map, and a polygon's eastern edge is not inside it.
        let x = cells.centre.x &+ GridPoint.wrapped(point.x &- cells.centre.x)
        let inner = GridPoint(x: x == GridPoint.halfTurn ? x - 1 : x, y: min(point.y, 899_999_999))
        var isInside = false
        forEachSegment { start, end in
            guard (start.y > inner.y) != (end.y > inner.y) else { return }
            let share = Double(inner.y &- start.y) / Double(end.y &- start.y)
            if Double(inner.x &- start.x) < share * Double(end.x &- start.x) { isInside.toggle() }
        }
        return isInside
    }

    /// In metres, and 0 inside a polygon.
    func distance(from query: QueryPoint) -> Double {
        if isPolygon, query.squaredDistance(to: cells) == 0, contains(query.point) { return 0 }
        var least = Double.infinity
        forEachSegment { least = min(least, approach(from: query.offset(of: $0), to: query.offset(of: $1)).squared) }
        return least.squareRoot()
    }

    /// How far along a line its nearest point lies, from 0 to 1.
    func share(nearest query: QueryPoint) -> Double {
        var least = Double.infinity
        var reached = 0.0
        var length = 0.0
        forEachSegment { from, to in
            let start = query.offset(of: from)
            let end = query.offset(of: to)
            let step = ((end - start) * (end - start)).sum().squareRoot()
            let (share, squared) = approach(from: start, to: end)
            if squared < least {
                least = squared
                reached = length + share * step
            }
            length += step
        }
        return length > 0 ? reached / length : 0
    }

    /// Whether the straight line from `query` to `target` crosses this line an odd number of times.
    func separates(_ query: QueryPoint, from target: GridPoint) -> Bool {
        let way = query.offset(of: target)
        var isOdd = false
        forEachSegment { from, to in
            let start = query.offset(of: from)
            let end = query.offset(of: to)
            guard (cross(way, start) > 0) != (cross(way, end) > 0) else { return }
            if (cross(end - start, -start) > 0) != (cross(end - start, way - start) > 0) { isOdd.toggle() }
        }
        return isOdd
    }
}

private func cross(_ left: SIMD2<Double>, _ right: SIMD2<Double>) -> Double { left.x * right.y - left.y * right.x }
