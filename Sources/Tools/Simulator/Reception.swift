import Glibc

/// How well a receiver hears the sky some seconds after it was switched on.
struct Reception {
    /// By now the position has converged and HDOP is under 2.
    static let coldStartSeconds: Double = 12
    /// By now nothing improves any more.
    static let warmSeconds: Double = 60

    var heard: Int = 0
    var used: Int = 0
    var hdop: Double = 99.99

    static let none: Reception = Reception()

    var hasFix: Bool { used >= 3 }

    /// Metres by which a position is still off because it has not converged.
    var unsettledMetres: Double { max(0, hdop - 2) * 4 }

    private init() {}

    /// Satellites appear from 1 s, three give a weak fix at 6 s, and HDOP falls through 2 just before 11 s.
    init(after seconds: Double) {
        heard = min(Constellation.count - 1, Int(min(seconds, Self.warmSeconds) * 0.9 + 0.1))
        guard seconds >= 6 else { return }
        used = min(heard, 3 + Int(min(seconds - 6, Self.warmSeconds) * 0.7))
        hdop = 0.9 + 7 * exp((6 - min(seconds, Self.warmSeconds)) * 0.4)
    }
}
