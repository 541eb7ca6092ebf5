/// The XXH64 hash, as its specification defines it. The arithmetic wraps by design.
enum XXHash64 {
    private static let prime1: UInt64 = 0x9E37_79B1_85EB_CA87
    private static let prime2: UInt64 = 0xC2B2_AE3D_27D4_EB4F
    private static let prime3: UInt64 = 0x1656_67B1_9E37_79F9
    private static let prime4: UInt64 = 0x85EB_CA77_C2B2_AE63

    /// Hashes the first `wordCount` 8-byte words of `bytes`.
    ///
    /// A page's payload is 511 whole words, so the specification's steps for short inputs and odd bytes are left out.
    static func hash(_ bytes: [UInt8], wordCount: Int, seed: UInt64) -> UInt64 {
        precondition(wordCount >= 4 && 8 * wordCount <= bytes.count, "the caller passes a whole payload")
        return bytes.withUnsafeBytes { memory in
            func word(_ index: Int) -> UInt64 {
                UInt64(littleEndian: memory.loadUnaligned(fromByteOffset: 8 &* index, as: UInt64.self))
            }
            var lanes = (seed &+ prime1 &+ prime2, seed &+ prime2, seed, seed &- prime1)
            let stripeCount = wordCount / 4
            for stripe in 0..<stripeCount {
                let first = 4 &* stripe
                lanes.0 = round(lanes.0, word(first))
                lanes.1 = round(lanes.1, word(first &+ 1))
                lanes.2 = round(lanes.2, word(first &+ 2))
                lanes.3 = round(lanes.3, word(first &+ 3))
            }
            var hash = rotate(lanes.0, 1) &+ rotate(lanes.1, 7) &+ rotate(lanes.2, 12) &+ rotate(lanes.3, 18)
            hash = merge(hash, lanes.0)
            hash = merge(hash, lanes.1)
            hash = merge(hash, lanes.2)
            hash = merge(hash, lanes.3)
            hash &+= UInt64(8 * wordCount)
            for index in 4 * stripeCount..<wordCount {
                hash = rotate(hash ^ round(0, word(index)), 27) &* prime1 &+ prime4
            }
            return avalanche(hash)
        }
    }

    private static func round(_ lane: UInt64, _ word: UInt64) -> UInt64 { rotate(lane &+ word &* prime2, 31) &* prime1 }
    private static func merge(_ hash: UInt64, _ lane: UInt64) -> UInt64 { (hash ^ round(0, lane)) &* prime1 &+ prime4 }
    private static func rotate(_ value: UInt64, _ bits: UInt64) -> UInt64 { (value << bits) | (value >> (64 - bits)) }

    private static func avalanche(_ value: UInt64) -> UInt64 {
        var hash = value
        hash = (hash ^ (hash >> 33)) &* prime2
        hash = (hash ^ (hash >> 29)) &* prime3
        return hash ^ (hash >> 32)
    }
}
