import Geo
import PinfixAddressIndex
import PinfixCTowns

/// The built-in borders of countries and states. docs/index-format.md describes their layout.
///
/// Positions come in tracks and clusters, so the last answer is reused until the position could have crossed a border.
final class Borders {
    enum Territory: Equatable {
        /// Land or territorial waters, with the ISO 3166-1 code in lower case.
        case country(String)
        /// The source of the borders gives the place to two countries.
        case disputed
        case sea

        var code: String? {
            guard case .country(let code) = self else { return nil }
            return code
        }
    }

    /// The number of grid steps in a kilometre from west to east, at 50° north.
    private static let stepsInKilometre: Double = 20

    private let countries: BorderMap
    private let states: BorderMap
    private var lastCountry: BorderMap.Answer?
    private var lastState: BorderMap.Answer?

    init() {
        var table = ByteReader(UnsafeRawBufferPointer(start: pinfix_borders(), count: pinfix_borders_size()))
        countries = BorderMap(bytes: table.take(table.int32()))
        states = BorderMap(bytes: table)
    }

    func territory(at point: Coordinate) -> Territory {
        let answer = countries.answer(at: point, reusing: lastCountry)
        lastCountry = answer
        guard let code = answer.code.string else { return .sea }
        return code == "??" ? .disputed : .country(code)
    }

    /// Returns the postal abbreviation of the state at `point`, or nil if `point` is in no state of `country`.
    func state(at point: Coordinate, in country: String) -> String? {
        let answer = states.answer(at: point, reusing: lastState)
        lastState = answer
        // A state's code follows its country's, as in "usNY".
        guard answer.code.prefix(2).rest.elementsEqual(country.utf8) else { return nil }
        return answer.code.skipping(2).string
    }

    /// Returns false if the last call of `state(at:in:)` has shown that no state line runs within 1 km of `point`.
    func mayBeNearStateLine(_ point: Coordinate) -> Bool {
        guard let lastState else { return true }
        let step = BorderMap.gridPosition(of: point) - lastState.position
        return dotProduct(step, step).squareRoot() + Self.stepsInKilometre > lastState.squaredClearance.squareRoot()
    }
}

/// A quadtree of regions, which are either countries or states. Positions and lengths are in steps of its grid.
private struct BorderMap {
    struct Answer {
        let position: SIMD2<Double>
        /// The square of a distance from `position` within which no border runs.
        let squaredClearance: Double
        /// The region's code. It is empty outside every region.
        let code: ByteReader
    }

    /// The grid has 2¹⁹ steps in 360°, on both axes.
    private static let side: Double = Double(1 << 19)
    /// Each region's code is padded with spaces to this length.
    private static let codeLength: Int = 5
    /// A leaf stores the region at this offset from its south-west corner. The numbers are arbitrary, and chosen so
    /// that no line between two grid points passes through the point. `scripts/make-borders` uses the same ones.
    private static let anchor: SIMD2<Double> = SIMD2(0.318309886, 0.577215665)

    let bytes: ByteReader

    static func gridPosition(of point: Coordinate) -> SIMD2<Double> {
        // The source's outlines are cut at 180° and at the South Pole. Stay clear of those cuts, which are no borders.
        let longitude = min(max(point.longitude, -179.985), 179.985)
        let latitude = max(point.latitude, -89.98)
        // A tiny shift keeps round positions, such as 0° 0°, from falling exactly on a border's corner.
        let shift = anchor / 1000
        return (SIMD2(longitude, latitude) + 180) * (side / 360) + shift
    }

    /// Finds the region at `point`. Returns `last` itself if that answer still holds there.
    func answer(at point: Coordinate, reusing last: Answer?) -> Answer {
        let position = Self.gridPosition(of: point)
        if let last, dotProduct(position - last.position, position - last.position) < last.squaredClearance {
            return last
        }

        var node = bytes
        let codes = node.field()
        var size = Self.side
        // The position from the south-west corner of the current node.
        var offset = position
        // A branch starts with 0, and a leaf with 1 + the region at its anchor.
        var head = node.varint()
        while head == 0, !node.isAtEnd {
            size /= 2
            let column = offset.x >= size ? 1 : 0
            let row = offset.y >= size ? 1 : 0
            offset -= SIMD2(Double(column), Double(row)) * size
            node = Self.quarter(2 * row + column, of: node)
            head = node.varint()
        }

        let (change, squaredToBorder) = Self.walk(to: offset, across: node)
        let region = (head - 1) ^ change
        let padded = codes.skipping(region * Self.codeLength).prefix(Self.codeLength)
        let code = padded.prefix(padded.rest.firstIndex(of: UInt8(ascii: " ")) ?? Self.codeLength)
        // Nothing is known about borders outside this leaf, so the clearance ends at its edge.
        let toEdge = min(offset.min(), size - offset.max())
        return Answer(position: position, squaredClearance: min(toEdge * toEdge, squaredToBorder), code: code)
    }

    /// Returns one of a branch's quarters: 0 is the south-west, 1 the south-east, 2 the north-west, 3 the north-east.
    private static func quarter(_ wanted: Int, of branch: ByteReader) -> ByteReader {
        var reader = branch
        var start = 0
        var length = 0
        for quarter in 0..<4 {
            let size = reader.varint()
            if quarter < wanted { start += size }
            if quarter == wanted { length = size }
        }
        return reader.skipping(start).prefix(length)
    }

    /// Follows the straight path from a leaf's anchor to `target`.
    ///
    /// Each border line stores the XOR of the regions on its two sides. So the anchor's region, XORed with the value
    /// of every line that the path crosses, is the target's region. `change` is the XOR of those values.
    private static func walk(to target: SIMD2<Double>, across leaf: ByteReader) -> (
        change: Int, squaredToBorder: Double
    ) {
        var lines = leaf
        var change = 0
        var squaredToBorder = Double.infinity
        while !lines.isAtEnd {
            let lineValue = lines.varint()
            var steps = lines.field()
            var start = steps.step()
            while !steps.isAtEnd {
                let end = start + steps.step()
                let straddlesPath = isLeft(start, of: anchor, target) != isLeft(end, of: anchor, target)
                if straddlesPath, isLeft(anchor, of: start, end) != isLeft(target, of: start, end) {
                    change ^= lineValue
                }
                let approach = closestApproach(from: start - target, to: end - target)
                squaredToBorder = min(squaredToBorder, approach.squared)
                start = end
            }
        }
        return (change, squaredToBorder)
    }

    /// Whether `point` lies to the left of the line from `start` through `end`.
    private static func isLeft(_ point: SIMD2<Double>, of start: SIMD2<Double>, _ end: SIMD2<Double>) -> Bool {
        crossProduct(end - start, point - start) > 0
    }
}

extension ByteReader {
    /// Reads a step east and a step north.
    fileprivate mutating func step() -> SIMD2<Double> { SIMD2(Double(signedVarint()), Double(signedVarint())) }
}
