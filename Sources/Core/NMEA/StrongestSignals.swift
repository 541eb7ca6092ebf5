/// The four strongest signals among the satellites that are added. Four is the least that a fix needs.
package struct StrongestSignals {
    /// In dB-Hz, the strongest first. 0 stands for no satellite.
    private var strengths: (UInt8, UInt8, UInt8, UInt8) = (0, 0, 0, 0)

    @inline(__always) package init() {}

    @inline(__always) package mutating func add(_ strength: UInt8) {
        guard strength > strengths.3 else { return }
        let (first, second, third, _) = strengths
        if strength > first {
            strengths = (strength, first, second, third)
        } else if strength > second {
            strengths = (first, strength, second, third)
        } else if strength > third {
            strengths = (first, second, strength, third)
        } else {
            strengths.3 = strength
        }
    }

    /// Their mean in dB-Hz, or nil if fewer than four satellites are heard.
    @inline(__always) package var mean: Double? {
        guard strengths.3 > 0 else { return nil }
        return Double(Int(strengths.0) &+ Int(strengths.1) &+ Int(strengths.2) &+ Int(strengths.3)) / 4
    }
}
