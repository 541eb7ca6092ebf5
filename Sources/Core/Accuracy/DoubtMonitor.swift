import Geo
import Glibc

/// Measures the doubt: the error that a receiver gives away by contradicting itself, while its HDOP may look good.
///
/// doubt = √((2 × climb × (w − 1))² + (0.5 × slip × w)²). Climb and slip are in metres over the last 10 s, and w is
/// the weakness of the signal. So a climb in a strong signal is believed.
struct DoubtMonitor {
    /// The metres of doubt for each metre of unexplained climb and of slip. They were chosen on real logs.
    private static let climbWeight: Double = 2
    private static let slipWeight: Double = 0.5
    /// In dB-Hz. A receiver under an open sky hears its best satellites at least this well.
    private static let strongSignal: Double = 40
    /// The weakness of a signal that may be mostly reflections: 34 dB-Hz. An unknown signal is taken to be as weak.
    private static let poorWeakness: Double = 2
    /// In a poor signal the doubt is at least `doubtUntilHeard` for this long, so that a search listens for that long.
    private static let longestHearing: Duration = .seconds(15)
    private static let doubtUntilHeard: Metres = Metres(10)

    /// The doubt about the latest fix.
    private(set) var current: Metres = Metres(0)
    private var memory: DoubtMemory = DoubtMemory()
    private var climb: ClimbGauge = ClimbGauge()
    private var slip: SlipGauge = SlipGauge()
    /// The latest strength that was stated. After the port is opened, some epochs may pass before the first GSV.
    private var strength: Double?
    private var listeningSince: Instant?

    /// The doubt as it would be if it faded ten times as slowly.
    var lingering: Metres { memory.lingering }

    mutating func beginListening() { listeningSince = nil }

    mutating func skipFix() { slip.restart() }

    /// Takes a fix that is not weak. Unless it `remembers`, the doubt that this fix shows counts for this fix alone.
    mutating func take(_ fix: Fix, strength: Double?, at now: Instant, remembers: Bool) {
        if let strength { self.strength = strength }
        let weakness = weakness
        let climbFactor = Self.climbWeight * (weakness - 1)
        let slipFactor = Self.slipWeight * weakness
        let fromClimb = climb.unexplained(with: fix) * climbFactor
        let fromSlip = slip.unexplained(with: fix) * slipFactor
        let shown = fromClimb.combined(with: fromSlip)
        // In a poor signal a contradiction is the usual state of things. In a better one it may be a few wild fixes.
        memory.take(
            remembers ? shown : Metres(0), at: now, needsProof: weakness <= Self.poorWeakness,
            statesHDOP: fix.hdop != nil)
        current = max(shown, memory.recent)

        let since = listeningSince ?? now
        listeningSince = since
        if now - since < hearing { current = max(current, Self.doubtUntilHeard) }
    }

    /// 1 for a strong signal, doubling with each 6 dB less, up to 4.
    private var weakness: Double {
        guard let strength else { return Self.poorWeakness }
        return min(max(exp2((Self.strongSignal - strength) / 6), 1), 4)
    }

    /// How long the receiver must be heard: from no time in a strong signal to `longestHearing` in a poor one.
    private var hearing: Duration {
        guard strength != nil else { return .zero }
        return .seconds(Self.longestHearing.inSeconds * (min(weakness, Self.poorWeakness) - 1))
    }
}
