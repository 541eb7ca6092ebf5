import PinfixCTowns

/// The built-in borders: a quadtree of countries, and one of states. A lookup reads one leaf and allocates nothing.
enum Borders {
    enum Territory: Equatable {
        /// Land or territorial waters, with the ISO 3166-1 code in lower case.
        case country(String)
        /// The source gives the place to two countries.
        case disputed
        case sea
    }

    private static let side: Double = Double(1 << 19)
    private static let codeLength: Int = 5
    /// A leaf's own region is the one at this offset from its corner, where no line between grid points passes.
    private static let anchor: SIMD2<Double> = SIMD2(0.318309886, 0.577215665)

    static func territory(at point: Coordinate) -> Territory {
        var reader = table
        let length = reader.int32()
        guard let code = code(at: point, in: reader.prefix(length)).string else { return .sea }
        return code == "??" ? .disputed : .country(code)
    }

    /// The postal letters of the state at `point`, if that is one of `country`'s.
    static func state(at point: Coordinate, in country: String) -> String? {
        var reader = table
        let length = reader.int32()
        let code = code(at: point, in: reader.skipping(length))
        return code.rest.starts(with: country.utf8) ? code.skipping(2).string : nil
    }

    private static var table: RawReader {
        RawReader(UnsafeRawBufferPointer(start: pinfix_borders(), count: pinfix_borders_size()))
    }

    private static func code(at point: Coordinate, in map: RawReader) -> RawReader {
        var node = map
        let codes = node.field()
        // Outlines are cut at 180° and at the pole, and such a cut is no border.
        let degrees = SIMD2(min(max(point.longitude, -179.985), 179.985), max(point.latitude, -89.98))
        // The nudge keeps round positions off the grid's own points.
        var offset = (degrees + 180) * (side / 360) + anchor / 1000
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
        let code = codes.skipping(((head - 1) ^ change(across: node, to: offset)) * codeLength).prefix(codeLength)
        return code.prefix(code.rest.prefix { $0 != UInt8(ascii: " ") }.count)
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
    private static func change(across leaf: RawReader, to target: SIMD2<Double>) -> Int {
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
