extension Sequence<UInt8> {
    /// The 64-bit FNV-1a hash. Unlike `hashValue`, it is the same in every run of the program, so it may be stored.
    @inlinable package var fingerprint: UInt64 { fingerprint(seed: 0) }

    /// The same hash, with `seed` mixed into its starting value.
    @inlinable package func fingerprint(seed: UInt64) -> UInt64 {
        reduce(0xCBF2_9CE4_8422_2325 ^ seed) { ($0 ^ UInt64($1)) &* 0x100_0000_01B3 }
    }
}
