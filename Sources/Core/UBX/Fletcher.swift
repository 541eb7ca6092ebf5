/// UBX's checksum, 16 bytes at a time: the sum of the bytes, and the sum of the running sums, both modulo 256.
enum Fletcher {
    /// How many bytes after the last must be readable.
    static var padding: Int { 16 }

    /// Each of 16 lanes keeps the two sums of its own bytes, and the lanes are then weighed by their places.
    @inline(__always) static func sums(of start: UnsafePointer<UInt8>, count: Int) -> (UInt8, UInt8) {
        typealias Block = SIMD16<UInt8>
        typealias Pairs = SIMD8<UInt16>
        var firsts = Block()
        var seconds = Block()
        var next = UnsafeRawPointer(start)
        let last = next + (count & ~15)
        while next < last {
            firsts &+= next.loadUnaligned(as: Block.self)
            seconds &+= firsts
            next += 16
        }
        let rest = count & 15
        // Comparing each lane's number with `rest` would compile to a loop.
        let steps: StaticString = """
            \u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\
            \0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0
            """
        let mask = Block() &- UnsafeRawPointer(steps.utf8Start + (16 &- rest)).loadUnaligned(as: Block.self)
        firsts &+= next.loadUnaligned(as: Block.self) & mask
        // So far `seconds` lacks the last block, in which the byte in lane n is added `rest - n` times.
        let pairs = unsafeBitCast(firsts, to: Pairs.self)
        let odd = pairs &>> 8
        let both = pairs &+ odd
        let secondPairs = unsafeBitCast(seconds, to: Pairs.self)
        let weighed = (secondPairs &+ secondPairs &>> 8) &<< 4 &- both &* Pairs(0, 2, 4, 6, 8, 10, 12, 14) &- odd
        let folded = unsafeBitCast(both & 0xFF, to: SIMD2<UInt64>.self)
        let foldedWeights = unsafeBitCast(weighed & 0xFF, to: SIMD2<UInt64>.self)
        let first = total(folded[0] &+ folded[1])
        return (first, total(foldedWeights[0] &+ foldedWeights[1]) &+ first &* UInt8(truncatingIfNeeded: rest))
    }

    /// The sum of four small 16-bit numbers.
    @inline(__always) private static func total(_ word: UInt64) -> UInt8 {
        UInt8(truncatingIfNeeded: (word &* 0x0001_0001_0001_0001) &>> 48)
    }
}
