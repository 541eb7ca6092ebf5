import Geo
import PinfixCTowns

/// The built-in borders: a quadtree of countries, and one of states. A lookup reads one leaf, and allocates nothing.
///
/// Positions come in tracks and clusters, so each answer is kept for as far around as no border runs.
final class Borders {
    enum Territory: Equatable {
        /// Land or territorial waters, with the ISO 3166-1 code in lower case.
        case country(String)
        /// The source gives the place to two countries.
        case disputed
        case sea

        var code: String? { if case .country(let code) = self { code } else { nil } }
    }

    private static let side: Double = Double(1 << 19)
    /// From west to east, at 50° north.
    private static let stepsInKilometre: Double = 20
    private static let codeLength: Int = 5
    /// A leaf's own region is the one at this offset from its corner, where no line between grid points passes.
    private static let anchor: SIMD2<Double> = SIMD2(0.318309886, 0.577215665)

    private var lastCountry: Answer?
    private var lastState: Answer?

    private struct Answer {
        /// In steps of the grid.
        let centre: SIMD2<Double>
        let squaredClearance: Double
        let code: RawReader
    }

    func territory(at point: Coordinate) -> Territory {
        var reader = Self.table
        let length = reader.int32()
        guard let code = Self.code(at: point, in: reader.prefix(length), last: &lastCountry).string else { return .sea }
        return code == "??" ? .disputed : .country(code)
    }

    /// The postal letters of the state at `point`, if that is one of `country`'s.
    func state(at point: Coordinate, in country: String) -> String? {
        var reader = Self.table
        let length = reader.int32()
        let code = Self.code(at: point, in: reader.skipping(length), last: &lastState)
        return code.prefix(2).string == country ? code.skipping(2).string : nil
    }

    /// False only if the last answer of `state` holds for a kilometre around `point`.
    func mayBeNearStateLine(_ point: Coordinate) -> Bool {
        guard let last = lastState else { return true }
        let step = Self.onGrid(point) - last.centre
        return (step * step).sum().squareRoot() + Self.stepsInKilometre > last.squaredClearance.squareRoot()
    }

    private static func onGrid(_ point: Coordinate) -> SIMD2<Double> {
        // Outlines are cut at 180° and at the pole, and such a cut is no border.
        let degrees = SIMD2(min(max(point.longitude, -179.985), 179.985), max(point.latitude, -89.98))
        // The nudge keeps round positions off the grid's own points.
        return (degrees + 180) * (side / 360) + anchor / 1000
    }

    private static var table: RawReader {
        RawReader(UnsafeRawBufferPointer(start: pinfix_borders(), count: pinfix_borders_size()))
    }

    private static func code(at point: Coordinate, in map: RawReader, last: inout Answer?) -> RawReader {
        let centre = onGrid(point)
        if let last, ((centre - last.centre) * (centre - last.centre)).sum() < last.squaredClearance {
            return last.code
        }
        var node = map
        let codes = node.field()
        var offset = centre
        var half = side / 2
        var head = node.varint()
        while head == 0, !node.isAtEnd {
            var quarter = 0
            for axis in 0..<2 where offset[axis] >= half {
                offset[axis] -= half
                quarter += 1 << axis
            }
            node = child(quarter, of: node)
            half /= 2
            head = node.varint()
        }
        let toEdge = min(offset.min(), 2 * half - offset.max())
        var clearance = toEdge * toEdge
        let region = (head - 1) ^ change(across: node, to: offset, squaredClearance: &clearance)
        let padded = codes.skipping(region * codeLength).prefix(codeLength)
        let code = padded.prefix(padded.rest.prefix { $0 != UInt8(ascii: " ") }.count)
        last = Answer(centre: centre, squaredClearance: clearance, code: code)
        return code
    }

    private static func child(_ quarter: Int, of node: RawReader) -> RawReader {
        var reader = node
        var start = 0
        var length = 0
        for other in 0..<4 {
            let size = reader.varint()
            if other < quarter { start += size }
            if other == quarter { length = size }
        }
        return reader.skipping(start).prefix(length)
    }

    /// Each line holds the exclusive or of the regions beside it, so those crossed lead from the anchor's to `target`'s.
    private static func change(across leaf: RawReader, to target: SIMD2<Double>, squaredClearance: inout Double) -> Int
    {
        var lines = leaf
        var total = 0
        while !lines.isAtEnd {
            let change = lines.varint()
            var steps = lines.field()
            var start = steps.step()
            var wasLeft = isLeft(start, of: anchor, target)
            while !steps.isAtEnd {
                let end = start + steps.step()
                if isLeft(end, of: anchor, target) != wasLeft {
                    wasLeft.toggle()
                    if isLeft(anchor, of: start, end) != isLeft(target, of: start, end) { total ^= change }
                }
                squaredClearance = min(squaredClearance, approach(from: start - target, to: end - target).squared)
                start = end
            }
        }
        return total
    }

    @inline(__always) private static func isLeft(_ point: SIMD2<Double>, of start: SIMD2<Double>, _ end: SIMD2<Double>)
        -> Bool
    {
        (end.x - start.x) * (point.y - start.y) > (end.y - start.y) * (point.x - start.x)
    }
}

extension RawReader {
    @inline(__always) fileprivate mutating func step() -> SIMD2<Double> {
        SIMD2(Double(signedVarint()), Double(signedVarint()))
    }
}
