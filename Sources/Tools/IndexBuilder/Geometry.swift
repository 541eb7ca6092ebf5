import PinfixAddressIndex

extension Box {
    init(around points: ArraySlice<GridPoint>) {
        self = .empty
        for point in points { include(Box(point)) }
    }

    init(around rings: [[GridPoint]]) {
        self = .empty
        for ring in rings { include(Box(around: ring[...])) }
    }

    func snapped(toShift shift: Int) -> Box {
        var box = Box(GridPoint(x: west, y: south).snapped(toShift: shift))
        box.include(Box(GridPoint(x: east, y: north).snapped(toShift: shift)))
        return box
    }
}

extension GridPoint {
    static let origin: GridPoint = GridPoint(x: 0, y: 0)

    /// The size of a node's position in a scratch record, which is two `Int32`.
    static let storedSize: Int = 8

    init(stored bytes: ByteReader) {
        var reader = bytes
        self.init(x: reader.int32(), y: reader.int32())
    }

    /// Rounds the point to steps of 2^shift units. `x` is kept within `Int32`, which is what a stored box can hold.
    @inline(__always) func snapped(toShift shift: Int) -> GridPoint {
        let halfStep = (1 &<< shift) >> 1
        let stepsEast = min(x &+ halfStep, Int(Int32.max)) &>> shift
        let stepsNorth = (y &+ halfStep) &>> shift
        return GridPoint(x: stepsEast &<< shift, y: stepsNorth &<< shift)
    }

    /// The point's position along a Hilbert curve over the globe, in 56 bits.
    ///
    /// Points that are close on the curve are close on Earth, so sorting by this key puts neighbours in the same leaf.
    var hilbertKey: UInt64 {
        // Dropping 4 of the 32 bits leaves 28 for each axis.
        var column = UInt64(truncatingIfNeeded: Self.wrapped(x) &+ Self.halfTurn) >> 4
        var row = UInt64(truncatingIfNeeded: y &+ Self.halfTurn) >> 4
        var key = UInt64(0)
        for level in (UInt64(0)..<28).reversed() {
            let east = (column &>> level) & 1
            let north = (row &>> level) & 1
            // The curve visits the quarters in the order south-west, north-west, north-east, south-east.
            let quarter = (3 &* east) ^ north
            key = (key << 2) | quarter
            // In the southern quarters, the column and the row are swapped. In the south-eastern one, they are also
            // inverted. Masks of all ones or all zeros do this without a branch, which would be mispredicted.
            let southMask = north &- 1
            let eastMask = 0 &- east
            let change = (column ^ row ^ eastMask) & southMask
            column ^= change
            row ^= change
        }
        return key
    }
}

extension ArraySlice<GridPoint> {
    /// Where the shape crosses the 180th meridian, lets its longitudes carry on past ±180° so that it has no jump.
    ///
    /// The points are returned unchanged if the ring circles a pole, or if a longitude would not fit an `Int32`.
    func unwrapped(isRing: Bool) -> ArraySlice<GridPoint> {
        guard let first, Box(around: self).width > GridPoint.halfTurn else { return self }
        var points = [first]
        var x = first.x
        for (previous, next) in zip(self, dropFirst() + (isRing ? [first] : [])) {
            x += GridPoint.wrapped(next.x - previous.x)
            points.append(GridPoint(x: x, y: next.y))
        }
        // A ring around a pole ends 360° away from where it began.
        if isRing, points.popLast() != first { return self }
        return points.allSatisfy { Int32(exactly: $0.x) != nil } ? points[...] : self
    }

    /// The area of a ring, by the shoelace formula.
    var squareMetres: Double {
        guard let origin = first else { return 0 }
        let map = QueryPoint(origin)
        var twiceArea = 0.0
        for (start, end) in zip(self, dropFirst()) {
            twiceArea += crossProduct(map.offset(of: start), map.offset(of: end))
        }
        return abs(twiceArea) / 2
    }
}

/// Cuts a polygon into pieces of at most `limit` points, so that a lookup never has to walk a whole border.
///
/// `piece` is called with the rings and the box of each piece.
func subdivide(_ rings: [[GridPoint]], limit: Int, piece: ([[GridPoint]], Box) -> Void) {
    // Cutting a real outline handles each point a few dozen times. An outline that keeps crossing itself gains points
    // with every cut and might never be done, so the work is limited, and the rest of such an outline is dropped.
    var budget = 500 * pointCount(of: rings)
    subdivide(rings, limit: limit, budget: &budget, piece: piece)
}

private func subdivide(_ rings: [[GridPoint]], limit: Int, budget: inout Int, piece: ([[GridPoint]], Box) -> Void) {
    // In grid units, about 4 cm. Something this narrow encloses nothing, and cannot be cut further.
    let narrowest = 4
    let box = Box(around: rings)
    let count = pointCount(of: rings)
    guard count > limit else {
        if count > 0 { piece(rings, box) }
        return
    }
    budget -= count
    guard budget > 0, max(box.width, box.height) > narrowest else { return }

    func halves(cuttingX: Bool) -> [[[GridPoint]]] {
        let cut = cuttingX ? box.centre.x : box.centre.y
        return [-1, 1].map { side in rings.compactMap { clip($0, cuttingX: cuttingX, at: cut, keeping: side) } }
    }
    func size(_ halves: [[[GridPoint]]]) -> Int { halves.reduce(0) { $0 + pointCount(of: $1) } }
    var best = halves(cuttingX: box.width > box.height)
    // Cutting across the teeth of a comb-like shape doubles its points. If this cut added many, try the other axis.
    if size(best) > count * 3 / 2, min(box.width, box.height) > narrowest {
        let other = halves(cuttingX: box.width <= box.height)
        if size(other) < size(best) { best = other }
    }
    while let half = best.popLast() { subdivide(half, limit: limit, budget: &budget, piece: piece) }
}

private func pointCount(of rings: [[GridPoint]]) -> Int { rings.reduce(0) { $0 + $1.count } }

/// Clips a ring against the line x = `cut` or y = `cut`, with the Sutherland-Hodgman algorithm.
///
/// `side` is -1 to keep the part below `cut`, and 1 for the part above. Returns nil if no area is left.
private func clip(_ ring: [GridPoint], cuttingX: Bool, at cut: Int, keeping side: Int) -> [GridPoint]? {
    /// How far the point lies on the side that is kept. It is negative on the other side.
    func depth(_ point: GridPoint) -> Int { ((cuttingX ? point.x : point.y) - cut) * side }
    guard var previous = ring.last, ring.contains(where: { depth($0) > 0 }) else { return nil }
    var kept: [GridPoint] = []
    for point in ring {
        let crossesCut = depth(previous).signum() * depth(point).signum() < 0
        if crossesCut {
            // Always interpolate from the edge's lower end. Then both halves, and a neighbouring polygon that shares
            // the edge, round to the same point and leave no gap.
            let isRising = depth(point) * side > 0
            let (low, high) = isRising ? (previous, point) : (point, previous)
            let share = Double(depth(low)) / Double(depth(low) - depth(high))
            let x = low.x + Int((share * Double(high.x - low.x)).rounded())
            let y = low.y + Int((share * Double(high.y - low.y)).rounded())
            kept.append(cuttingX ? GridPoint(x: cut, y: y) : GridPoint(x: x, y: cut))
        }
        if depth(point) >= 0 { kept.append(point) }
        previous = point
    }
    return kept.count >= 3 ? kept : nil
}

extension ByteBuffer {
    /// Writes the number of points, and then each point as its difference from the one before.
    mutating func append(line: ArraySlice<GridPoint>) {
        append(varint: line.count)
        var previous = GridPoint.origin
        for point in line {
            append(point, after: previous)
            previous = point
        }
    }
}

extension ByteReader {
    /// Visits the points that `append(line:)` wrote. The caller has already read their count.
    @inline(__always) mutating func forEachPoint(count: Int, _ visit: (GridPoint) -> Void) {
        var current = GridPoint.origin
        for _ in 0..<count {
            current = point(after: current)
            visit(current)
        }
    }

    mutating func line() -> [GridPoint] {
        var points: [GridPoint] = []
        forEachPoint(count: varint()) { points.append($0) }
        return points
    }
}
