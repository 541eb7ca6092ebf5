import Geo

/// A position in units of 1e-7°, as OpenStreetMap stores it. `x` is the longitude and `y` the latitude.
///
/// In a shape that crosses the 180th meridian, `x` carries on past ±180°.
///
/// Coordinates stay far below the limits of `Int`, even in a damaged index. So the arithmetic that a search repeats for
/// every box and point uses the wrapping operators, which skip the check for overflow.
@usableFromInline package struct GridPoint: Hashable, Sendable {
    package static let unitsPerDegree: Double = 1e7
    /// 180° in grid units.
    @inlinable package static var halfTurn: Int { 1_800_000_000 }
    /// The `y` of the North Pole.
    static let northPole: Int = 900_000_000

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

    /// Brings a longitude, or a difference of two longitudes, into the range from -180° to 180°.
    @inlinable package static func wrapped(_ x: Int) -> Int {
        if x > halfTurn { return x - 2 * halfTurn }
        if x < -halfTurn { return x + 2 * halfTurn }
        return x
    }

    /// Returns the same position, with `x` moved by 360° if that brings it within 180° of `other`.
    package func unwrapped(near other: GridPoint) -> GridPoint {
        GridPoint(x: other.x + Self.wrapped(x - other.x), y: y)
    }
}

/// A rectangle in grid units. It includes its edges.
@usableFromInline package struct Box: Equatable, Sendable {
    /// The size of a stored box, which is four `Int32`.
    static let storedSize: Int = 16
    /// A box that holds nothing. Including another box in it gives that box.
    package static let empty: Box = Box(
        west: Int(Int32.max), south: Int(Int32.max), east: Int(Int32.min), north: Int(Int32.min))

    @usableFromInline package var west: Int
    @usableFromInline package var south: Int
    @usableFromInline package var east: Int
    @usableFromInline package var north: Int

    @inlinable package init(west: Int, south: Int, east: Int, north: Int) {
        self.west = west
        self.south = south
        self.east = east
        self.north = north
    }

    @inlinable package init(_ point: GridPoint) {
        self.init(west: point.x, south: point.y, east: point.x, north: point.y)
    }

    /// The box runs eastward from `southWest`, across the 180th meridian if `northEast` lies west of it.
    package init(southWest: Coordinate, northEast: Coordinate) {
        let low = GridPoint(southWest)
        var high = GridPoint(northEast)
        if high.x < low.x { high.x += 2 * GridPoint.halfTurn }
        self.init(west: low.x, south: low.y, east: high.x, north: high.y)
    }

    package init(reading reader: inout ByteReader) {
        self.init(west: reader.int32(), south: reader.int32(), east: reader.int32(), north: reader.int32())
    }

    /// Reads a stored box without checking the bounds. The caller must know that `bytes` holds all of it.
    init(at offset: Int, in bytes: UnsafeRawBufferPointer) {
        let edges = bytes.loadUnaligned(fromByteOffset: offset, as: (Int32, Int32, Int32, Int32).self)
        self.init(
            west: Int(edges.0.littleEndian), south: Int(edges.1.littleEndian), east: Int(edges.2.littleEndian),
            north: Int(edges.3.littleEndian))
    }

    @inlinable package var width: Int { east &- west }
    @inlinable package var height: Int { north &- south }
    @inlinable package var centre: GridPoint { GridPoint(x: west + width / 2, y: south + height / 2) }

    @inlinable package mutating func include(_ other: Box) {
        west = min(west, other.west)
        south = min(south, other.south)
        east = max(east, other.east)
        north = max(north, other.north)
    }

    package func widened(by units: Int) -> Box {
        Box(west: west - units, south: south - units, east: east + units, north: north + units)
    }

    /// Whether the boxes overlap or meet on the globe, also across the 180th meridian.
    package func touches(_ other: Box) -> Bool {
        guard south <= other.north, other.south <= north else { return false }
        let betweenCentres = abs(GridPoint.wrapped(centre.x - other.centre.x))
        // The extra unit makes up for the rounding of the centres.
        return betweenCentres <= (width + other.width) / 2 + 1
    }

    /// Whether the boxes overlap or meet by their plain numbers. Use `aligned(with:)` first to allow for 180°.
    func overlaps(_ other: Box) -> Bool {
        south <= other.north && north >= other.south && west <= other.east && east >= other.west
    }

    /// Returns this box in a form that `overlaps(_:)` can compare with any box inside `parent`.
    ///
    /// It is moved by 360° if that brings it nearer. If the two are so wide that they could meet on either side of
    /// the globe, it is given all of the parent's longitudes.
    func aligned(with parent: Box) -> Box {
        guard width + parent.width < GridPoint.halfTurn else {
            return Box(west: parent.west, south: south, east: parent.east, north: north)
        }
        let shift = GridPoint.wrapped(west - parent.west) - (west - parent.west)
        return Box(west: west + shift, south: south, east: east + shift, north: north)
    }
}

/// A rectangle of a `CellGrid`, by the numbers of its first and last columns and rows.
///
/// A leaf stores one for each feature, as these four bytes in this order.
package struct Cells {
    package let west: UInt8
    package let south: UInt8
    package let east: UInt8
    package let north: UInt8

    func overlap(_ other: Cells) -> Bool {
        south <= other.north && north >= other.south && west <= other.east && east >= other.west
    }
}

/// A leaf's box, divided into 256 × 256 cells, so that each feature's box can be stored in four bytes.
package struct CellGrid {
    private let corner: GridPoint
    private let cellSize: GridPoint

    package init(over leaf: Box) {
        corner = GridPoint(x: leaf.west, y: leaf.south)
        // Only a damaged box has a negative size.
        cellSize = GridPoint(x: max(leaf.width, 0) / 256 + 1, y: max(leaf.height, 0) / 256 + 1)
    }

    /// Returns the cells that `box` covers. An edge that lies outside the grid is moved to the grid's edge.
    package func cells(of box: Box) -> Cells {
        func column(_ x: Int) -> UInt8 { UInt8(clamping: (x - corner.x) / cellSize.x) }
        func row(_ y: Int) -> UInt8 { UInt8(clamping: (y - corner.y) / cellSize.y) }
        return Cells(west: column(box.west), south: row(box.south), east: column(box.east), north: row(box.north))
    }

    /// Returns the box from the start of the first cell to the end of the last one, on both axes.
    package func box(of cells: Cells) -> Box {
        Box(
            west: x(ofColumn: Int(cells.west)), south: y(ofRow: Int(cells.south)),
            east: x(ofColumn: Int(cells.east) + 1), north: y(ofRow: Int(cells.north) + 1))
    }

    private func x(ofColumn column: Int) -> Int { corner.x &+ column &* cellSize.x }
    private func y(ofRow row: Int) -> Int { corner.y &+ row &* cellSize.y }
}

extension ByteReader {
    /// Reads a point that is stored as two signed varints: its steps east and north from `previous`.
    ///
    /// Both coordinates are cut to 34 bits. Every real point fits, and a damaged one cannot overflow later arithmetic.
    @inlinable package mutating func point(after previous: GridPoint) -> GridPoint {
        let unusedBits = Int.bitWidth - 34
        let x = previous.x &+ signedVarint()
        let y = previous.y &+ signedVarint()
        return GridPoint(x: (x << unusedBits) >> unusedBits, y: (y << unusedBits) >> unusedBits)
    }
}
