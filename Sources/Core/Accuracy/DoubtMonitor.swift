import Geo
import Glibc

/// Measures the doubt: the error that a receiver gives away by contradicting itself, while its HDOP may look good.
///
/// doubt = √((10 s × climb)² + (5 s × slip)²) × weakness. It rises at once, and fades slowly.
struct DoubtMonitor {
    /// The metres of doubt for each metre a second of unexplained climb and of slip.
    private static let climbWeight: Double = 10
    private static let slipWeight: Double = 5
    /// In dB-Hz. A receiver under an open sky hears its best satellites at least this well.
    private static let strongSignal: Double = 40
    /// In dB-Hz. Below this, most of what the receiver hears may be reflections.
    private static let weakSignal: Double = 35
    /// In a weak signal the doubt is at least `doubtUntilHeard` for this long, so that a search listens for that long.
    private static let hearingLasts: Duration = .seconds(15)
    private static let doubtUntilHeard: Metres = Metres(10)
    /// The times in which the remembered and the lingering doubt halve.
    private static let halfLife: Duration = .seconds(30)
    private static let lingeringHalfLife: Duration = .seconds(300)

    /// The doubt about the latest fix.
    private(set) var current: Metres = Metres(0)
    /// The doubt as it would be if it faded ten times as slowly.
    private(set) var lingering: Metres = Metres(0)
    private var remembered: Metres = Metres(0)
    private var climb: ClimbGauge = ClimbGauge()
    private var slip: SlipGauge = SlipGauge()
    /// The latest strength that was stated. After the port is opened, some epochs may pass before the first GSV.
    private var strength: Double?
    private var listeningSince: Instant?
    private var lastFix: Instant = .zero

    mutating func beginListening() { listeningSince = nil }

    /// Takes a fix that is not weak. Unless it `remembers`, the doubt that this fix shows counts for this fix alone.
    mutating func take(_ fix: Fix, strength: Double?, at now: Instant, remembers: Bool) {
        if let strength { self.strength = strength }
        let elapsed = max(now - lastFix, .zero)
        lastFix = now
        remembered = remembered * exp2(-(elapsed / Self.halfLife))
        lingering = lingering * exp2(-(elapsed / Self.lingeringHalfLife))

        let fromClimb = Metres(Self.climbWeight * climb.rate(with: fix))
        let fromSlip = Metres(Self.slipWeight * slip.rate(with: fix))
        let shown = fromClimb.combined(with: fromSlip) * weakness
        if remembers {
            remembered = max(remembered, shown)
            lingering = max(lingering, shown)
        }
        current = max(shown, remembered)

        let since = listeningSince ?? now
        listeningSince = since
        if let strength = self.strength, strength < Self.weakSignal, now - since < Self.hearingLasts {
            current = max(current, Self.doubtUntilHeard)
        }
    }

    /// 1 for a strong signal, doubling with each 6 dB less, up to 4. It is 2 if the receiver states no strengths.
    private var weakness: Double {
        guard let strength else { return 2 }
        return min(max(exp2((Self.strongSignal - strength) / 6), 1), 4)
    }
}
