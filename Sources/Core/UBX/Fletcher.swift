/// UBX's checksum, computed 16 bytes at a time. For the n bytes b[0] to b[n − 1], modulo 256:
///
///     first  = Σ b[i]
///     second = Σ (n − i) × b[i]
enum Fletcher {
    /// How many bytes after the last must be readable.
    static var padding: Int { 16 }

    /// Each of 16 lanes sums every 16th byte. `firsts[k]` is the sum of lane k's bytes, and `seconds[k]` is the sum of
    /// the values that `firsts[k]` had after each whole block. With `rest` bytes in the last, partial block:
    ///
    ///     first  = Σ firsts[k]
    ///     second = Σ (16 × seconds[k] − k × firsts[k]) + rest × first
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
        // The mask for the last block is loaded from a constant. Comparing lane numbers with `rest` compiles to a loop.
        let steps: StaticString = """
            \u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\
            \0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0
            """
        let mask = Block() &- UnsafeRawPointer(steps.utf8Start + (16 &- rest)).loadUnaligned(as: Block.self)
        firsts &+= next.loadUnaligned(as: Block.self) & mask
        // SSE2 cannot multiply bytes, so work on pairs of lanes as 16-bit numbers. Only their low bytes count.
        let pairs = unsafeBitCast(firsts, to: Pairs.self)
        let odd = pairs &>> 8
        let both = pairs &+ odd
        let secondPairs = unsafeBitCast(seconds, to: Pairs.self)
        let secondsTimes16 = (secondPairs &+ secondPairs &>> 8) &<< 4
        let firstsTimesLane = both &* Pairs(0, 2, 4, 6, 8, 10, 12, 14) &+ odd
        let weighed = secondsTimes16 &- firstsTimesLane
        let folded = unsafeBitCast(both & 0xFF, to: SIMD2<UInt64>.self)
        let foldedWeights = unsafeBitCast(weighed & 0xFF, to: SIMD2<UInt64>.self)
        let first = total(folded[0] &+ folded[1])
        return (first, total(foldedWeights[0] &+ foldedWeights[1]) &+ first &* UInt8(truncatingIfNeeded: rest))
    }

    /// The sum of a word's four 16-bit numbers, modulo 256. The multiplication adds them up in the top 16 bits.
    @inline(__always) private static func total(_ word: UInt64) -> UInt8 {
        UInt8(truncatingIfNeeded: (word &* 0x0001_0001_0001_0001) &>> 48)
    }
}
