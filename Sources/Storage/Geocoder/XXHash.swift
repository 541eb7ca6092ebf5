private let prime1: UInt64 = 0x9E37_79B1_85EB_CA87
private let prime2: UInt64 = 0xC2B2_AE3D_27D4_EB4F
private let prime3: UInt64 = 0x1656_67B1_9E37_79F9
private let prime4: UInt64 = 0x85EB_CA77_C2B2_AE63

/// XXH64 of whole 8-byte words, at least four of them, which is all that a page needs.
func xxHash64(_ bytes: PageReader, seed: UInt64) -> UInt64 {
    var reader = bytes
    var lanes = (seed &+ prime1 &+ prime2, seed &+ prime2, seed, seed &- prime1)
    while reader.remaining >= 32 {
        lanes.0 = mix(lanes.0, reader.uint64())
        lanes.1 = mix(lanes.1, reader.uint64())
        lanes.2 = mix(lanes.2, reader.uint64())
        lanes.3 = mix(lanes.3, reader.uint64())
    }
    var hash = rotate(lanes.0, 1) &+ rotate(lanes.1, 7) &+ rotate(lanes.2, 12) &+ rotate(lanes.3, 18)
    hash = merge(merge(merge(merge(hash, lanes.0), lanes.1), lanes.2), lanes.3) &+ UInt64(bytes.remaining)
    while !reader.isAtEnd { hash = rotate(hash ^ mix(0, reader.uint64()), 27) &* prime1 &+ prime4 }
    hash = (hash ^ hash >> 33) &* prime2
    hash = (hash ^ hash >> 29) &* prime3
    return hash ^ hash >> 32
}

private func rotate(_ value: UInt64, _ bits: UInt64) -> UInt64 { value &<< bits | value &>> (64 &- bits) }
private func mix(_ lane: UInt64, _ word: UInt64) -> UInt64 { rotate(lane &+ word &* prime2, 31) &* prime1 }
private func merge(_ hash: UInt64, _ lane: UInt64) -> UInt64 { (hash ^ mix(0, lane)) &* prime1 &+ prime4 }
