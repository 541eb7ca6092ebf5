/// SplitMix64: the same numbers from the same seed on every machine, for simulations and property tests.
package struct SeededRandom: RandomNumberGenerator, Sendable {
    private var state: UInt64

    package init(seed: UInt64) { state = seed }

    package mutating func next() -> UInt64 {
        state &+= 0x9E37_79B9_7F4A_7C15
        var mixed = (state ^ (state >> 30)) &* 0xBF58_476D_1CE4_E5B9
        mixed = (mixed ^ (mixed >> 27)) &* 0x94D0_49BB_1331_11EB
        return mixed ^ (mixed >> 31)
    }

    /// A uniform random number. `Double.random(in:using:)` is not used, because its results may change between versions
    /// of Swift.
    mutating func number(in range: ClosedRange<Double>) -> Double {
        // The top 53 bits fill a Double's precision, and give a fraction from 0 up to 1.
        let fraction = Double(next() >> 11) * 0x1p-53
        return range.lowerBound + (range.upperBound - range.lowerBound) * fraction
    }

    /// A roughly normal random number with a mean of 0 and a standard deviation of 1. It always lies between −3 and 3.
    mutating func deviate() -> Double { number(in: -1...1) + number(in: -1...1) + number(in: -1...1) }
}
