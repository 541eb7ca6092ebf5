import Geo
import Glibc

/// A position in units of 1e-7°, as OpenStreetMap stores it. A shape that crosses 180° carries on past it.
@usableFromInline package struct GridPoint: Hashable, Sendable {
    package static let unitsPerDegree: Double = 1e7
    @inlinable package static var halfTurn: Int { 1_800_000_000 }

    @usableFromInline package var x: Int
    @usableFromInline package var y: Int

    @inlinable package init(x: Int, y: Int) {
        self.x = x
        self.y = y
    }

    package init(_ coordinate: Coordinate) {
        x = Int((coordinate.longitude * Self.unitsPerDegree).rounded())
        y = Int((coordinate.latitude * Self.unitsPerDegree).rounded())
    }

    package var coordinate: Coordinate? {
        Coordinate(latitude: Double(y) / Self.unitsPerDegree, longitude: Double(Self.wrapped(x)) / Self.unitsPerDegree)
    }

    /// The same meridian, or the same difference of longitude, from -180° to 180°.
    @inlinable @inline(__always) package static func wrapped(_ x: Int) -> Int {
        x > halfTurn ? x &- 2 &* halfTurn : x < -halfTurn ? x &+ 2 &* halfTurn : x
    }
}

/// A rectangle of the grid, edges included.
@usableFromInline package struct Box: Equatable, Sendable {
    @usableFromInline package var west: Int
    @usableFromInline package var south: Int
    @usableFromInline package var east: Int
    @usableFromInline package var north: Int

    package static let empty: Box = Box(west: Int(Int32.max), south: Int(Int32.max), east: -1 << 31, north: -1 << 31)

    @inlinable package init(west: Int, south: Int, east: Int, north: Int) {
        self.west = west
        self.south = south
        self.east = east
        self.north = north
    }

    @inlinable package init(_ point: GridPoint) {
        self.init(west: point.x, south: point.y, east: point.x, north: point.y)
    }

    /// From one corner eastward to the other, across 180° if need be.
    package init(southWest: Coordinate, northEast: Coordinate) {
        let low = GridPoint(southWest)
        let high = GridPoint(northEast)
        self.init(
            west: low.x, south: low.y, east: high.x + (high.x < low.x ? 2 * GridPoint.halfTurn : 0), north: high.y)
    }

    @inlinable @inline(__always) package init<Bytes>(reading reader: inout ByteReader<Bytes>) {
        let low = Int(truncatingIfNeeded: reader.uint64())
        let high = Int(truncatingIfNeeded: reader.uint64())
        self.init(west: (low << 32) >> 32, south: low >> 32, east: (high << 32) >> 32, north: high >> 32)
    }

    package var isEmpty: Bool { north < south }
    @inlinable package var width: Int { east &- west }
    @inlinable package var height: Int { north &- south }
    @inlinable package var centre: GridPoint { GridPoint(x: west &+ width / 2, y: south &+ height / 2) }

    @inlinable @inline(__always) package mutating func include(_ other: Box) {
        west = min(west, other.west)
        south = min(south, other.south)
        east = max(east, other.east)
        north = max(north, other.north)
    }

    package func widened(by units: Int) -> Box {
        Box(west: west - units, south: south - units, east: east + units, north: north + units)
    }

    /// Whether the boxes meet on the globe.
    package func touches(_ other: Box) -> Bool {
        south <= other.north && other.south <= north
            && abs(GridPoint.wrapped(centre.x - other.centre.x)) <= (width + other.width) / 2 + 1
    }

    /// A leaf divides its box into 256 × 256 cells of this size, to give each feature a box of four bytes.
    var cellSize: GridPoint { GridPoint(x: width >> 8 &+ 1, y: height >> 8 &+ 1) }

    /// The west, south, east and north cell of a box inside this one, from the lowest byte up.
    package func edges(around inner: Box) -> Int {
        (inner.west - west) / cellSize.x | ((inner.south - south) / cellSize.y) << 8
            | ((inner.east - west) / cellSize.x) << 16 | ((inner.north - south) / cellSize.y) << 24
    }

    /// The box of a feature of this leaf, from its `edges`.
    @inline(__always) package func cells(_ edges: Int) -> Box {
        let lastColumn = edges >> 16 & 255
        let lastRow = edges >> 24 & 255
        return Box(
            west: west &+ (edges & 255) &* cellSize.x, south: south &+ (edges >> 8 & 255) &* cellSize.y,
            east: west &+ (lastColumn &+ 1) &* cellSize.x, north: south &+ (lastRow &+ 1) &* cellSize.y)
    }
}

extension ByteReader {
    /// Cut to 34 bits, which hold every real point, so that no arithmetic on what a file states can overflow.
    @inlinable @inline(__always) package mutating func point(after previous: GridPoint) -> GridPoint {
        GridPoint(x: ((previous.x &+ signedVarint()) &<< 30) &>> 30, y: ((previous.y &+ signedVarint()) &<< 30) &>> 30)
    }
}

/// The point of a search, with a flat map in metres around it, true to a few centimetres over the reach of a street.
package struct QueryPoint {
    private static let metresPerUnitNorth: Double = 0.011_119_508
    private static let pole: Int = 900_000_000
    /// Beyond 88°, meridians converge too fast to be drawn parallel.
    private static let polarCircle: Int = 880_000_000

    let point: GridPoint
    private let metresPerUnitEast: Double
    private let isPolar: Bool

    package init(_ point: GridPoint) {
        self.point = point
        isPolar = point.y.magnitude > Self.polarCircle
        metresPerUnitEast = isPolar ? 0 : Self.metresPerUnitNorth * cos(Self.radians(point.y))
    }

    var metresPerUnit: SIMD2<Double> { SIMD2(metresPerUnitEast, Self.metresPerUnitNorth) }

    /// Where `other` lies, with this point at the origin.
    @inline(__always) package func offset(of other: GridPoint) -> SIMD2<Double> {
        if isPolar { return polarOffset(of: other) }
        return SIMD2(
            Double(GridPoint.wrapped(other.x &- point.x)) * metresPerUnitEast,
            Double(other.y &- point.y) * Self.metresPerUnitNorth)
    }

    /// No point of `box` is nearer than the root of this.
    @inline(__always) func squaredDistance(to box: Box) -> Double {
        let across = abs(GridPoint.wrapped(box.west &+ box.width >> 1 &- point.x)) &- (box.width &+ 1) >> 1
        let east = Double(max(across, 0)) * metresPerUnitEast
        let north = Double(max(box.south &- point.y, point.y &- box.north, 0)) * Self.metresPerUnitNorth
        return east * east + north * north
    }

    private func polarOffset(of other: GridPoint) -> SIMD2<Double> {
        let pole = point.y > 0 ? Self.pole : -Self.pole
        let radius = abs(Double(pole &- other.y)) * Self.metresPerUnitNorth
        let turn = Self.radians(other.x &- point.x)
        return SIMD2(radius * sin(turn), radius * cos(turn) - abs(Double(pole &- point.y)) * Self.metresPerUnitNorth)
    }

    private static func radians(_ units: Int) -> Double { Double(units) * (.pi / 180 / GridPoint.unitsPerDegree) }
}

/// The point of a segment that is nearest to the origin, as a share of the way and as a squared distance.
@inline(__always) package func approach(from start: SIMD2<Double>, to end: SIMD2<Double>) -> (
    share: Double, squared: Double
) {
    let step = end - start
    let length = step.x * step.x + step.y * step.y
    let share = length > 0 ? min(max(-(start.x * step.x + start.y * step.y) / length, 0), 1) : 0
    let nearest = start + step * share
    return (share, nearest.x * nearest.x + nearest.y * nearest.y)
}

@inline(__always) package func cross(_ left: SIMD2<Double>, _ right: SIMD2<Double>) -> Double {
    left.x * right.y - left.y * right.x
}
