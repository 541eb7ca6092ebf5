/// Sixteen bytes at a time: SSE2 on x86-64 and NEON on arm64. A lane that passes a test is 0xFF, any other 0.
extension SIMD16<UInt8> {
    @inline(__always) init(at pointer: UnsafePointer<UInt8>) {
        self = UnsafeRawPointer(pointer).loadUnaligned(as: SIMD16<UInt8>.self)
    }

    @inline(__always) private var signed: SIMD16<Int8> { unsafeBitCast(self, to: SIMD16<Int8>.self) }
    @inline(__always) var halves: SIMD2<UInt64> { unsafeBitCast(self, to: SIMD2<UInt64>.self) }

    @inline(__always) func lanes(equalTo byte: UInt8) -> SIMD16<UInt8> {
        unsafeBitCast(self .== SIMD16<UInt8>(repeating: byte), to: SIMD16<UInt8>.self)
    }

    /// The comparison is signed, so bytes outside ASCII pass too.
    @inline(__always) func lanes(below byte: UInt8) -> SIMD16<UInt8> {
        unsafeBitCast(signed .< SIMD16<UInt8>(repeating: byte).signed, to: SIMD16<UInt8>.self)
    }

    @inline(__always) func keepingFirst(_ count: Int) -> SIMD16<UInt8> {
        let places = unsafeBitCast(
            SIMD2<UInt64>(0x0706_0504_0302_0100, 0x0F0E_0D0C_0B0A_0908), to: SIMD16<UInt8>.self)
        return self & places.lanes(below: UInt8(truncatingIfNeeded: count))
    }

    @inline(__always) var firstPassingLane: Int? {
        let low = halves[0]
        let high = halves[1]
        guard low | high != 0 else { return nil }
        return low != 0 ? low.trailingZeroBitCount &>> 3 : 8 &+ high.trailingZeroBitCount &>> 3
    }

    /// The sum of the lanes, which must be under 256.
    @inline(__always) var total: UInt8 {
        UInt8(truncatingIfNeeded: ((halves[0] &+ halves[1]) &* 0x0101_0101_0101_0101) &>> 56)
    }

    @inline(__always) var exclusiveOr: UInt8 {
        var folded = halves[0] ^ halves[1]
        folded ^= folded &>> 32
        folded ^= folded &>> 16
        return UInt8(truncatingIfNeeded: folded ^ folded &>> 8)
    }
}

extension Sentence {
    /// The sentence whose body begins at `start`, if it is the usual kind: whole before `limit`, with no blank or
    /// stray byte, and with the right checksum. All else is left to `Framer`.
    @inline(__always) init?(cleanFrom start: UnsafePointer<UInt8>, limit: UnsafePointer<UInt8>) {
        let lastBlock = Swift.min(limit - start &- 16 &- Self.padding, Self.longestBody &- 16)
        var sum = SIMD16<UInt8>()
        var offset = 0
        while offset <= lastBlock {
            let block = SIMD16<UInt8>(at: start + offset)
            // One comparison finds `*`, `$`, blanks, quotes, line ends and binary data.
            if let lane = block.lanes(below: ASCII.plus).firstPassingLane {
                let end = start + (offset &+ lane)
                guard end[0] == ASCII.star, let high = end[1].hexValue, let low = end[2].hexValue,
                    (sum ^ block.keepingFirst(lane)).exclusiveOr == high &<< 4 | low
                else { return nil }
                self.init(start: start, end: end)
                return
            }
            sum ^= block
            offset &+= 16
        }
        return nil
    }

    /// What follows the checksum and the line end of a clean sentence.
    @inline(__always) var nextLine: UnsafePointer<UInt8> {
        let hasBoth = UnsafeRawPointer(end + 3).loadUnaligned(as: UInt16.self) == code("\r", "\n")
        return end + (_fastPath(hasBoth) ? 5 : end[3].isLineEnd ? 4 : 3)
    }
}
