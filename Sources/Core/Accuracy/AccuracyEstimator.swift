import Geo
import Glibc

/// Makes the claim of accuracy for each fix. docs/performance.md shows how well it holds.
///
/// accuracy = √(stated² + added² + doubt²). The stated error comes from HDOP or the receiver's own estimate. The added
/// error is what HDOP never shows. The doubt is what the receiver gives away by contradicting itself.
package struct AccuracyEstimator {
    /// What the search knows about the receiver when a fix arrives.
    package struct Circumstances {
        /// The error for each unit of HDOP.
        package var uere: Metres
        /// How long ago the first fix of the receiver's latest start came, or nil if no start was seen.
        package var sinceStart: Duration?
        /// How far the position has drifted lately, if it has not yet been steady.
        package var drift: Metres

        package init(uere: Metres, sinceStart: Duration? = nil, drift: Metres = Metres(0)) {
            self.uere = uere
            self.sinceStart = sinceStart
            self.drift = drift
        }
    }

    /// A receiver is less accurate for this long after the first fix of a start.
    package static let startLasts: Duration = .seconds(120)
    /// Most of a start's drift happens within this time of its first fix.
    package static let earlyStartLasts: Duration = .seconds(20)
    /// Four satellites give a solution that nothing checks, so one reflection goes straight into the position.
    private static let factorForFourSatellites: Double = 5
    /// Each sentence has its own rate, so a count of satellites or an estimate also holds for the fixes this soon
    /// after.
    private static let statementLasts: Duration = .seconds(10)

    private var doubt: DoubtMonitor = DoubtMonitor()
    private var latestCount: (satellites: Int, at: Instant)?
    private var latestEstimate: (error: Metres, at: Instant)?

    package init() {}

    /// Call this when a search or a track begins. The receiver then has to be heard for a while before it is believed.
    package mutating func beginListening() { doubt.beginListening() }

    /// Call this for a fix that is ignored. The receiver's clock may have stepped back, which would look like slip.
    package mutating func skipFix() { doubt.skipFix() }

    /// Returns the claim for a fresh fix. `strength` is its epoch's `signalStrength`.
    package mutating func claim(for fix: Fix, strength: Double?, at now: Instant, _ circumstances: Circumstances)
        -> AccuracyClaim
    {
        let stated = statedError(of: fix, at: now, uere: circumstances.uere)
        if fix.isWeak { return AccuracyClaim(stated: stated.map { max($0, Fix.leastErrorIfWeak) }, isWeak: true) }

        // The added error already covers the drift of an early start. Remembering it would triple the wait for a fix.
        let isEarlyInStart = circumstances.sinceStart.map { $0 < Self.earlyStartLasts } ?? false
        doubt.take(fix, strength: strength, at: now, remembers: !isEarlyInStart)
        let added = max(Self.addedError(circumstances), circumstances.drift)
        return AccuracyClaim(
            error: stated?.combined(with: added), doubt: doubt.current, lingeringDoubt: doubt.lingering)
    }

    /// Returns HDOP × uere, or the receiver's own estimate if that is larger. DOP is only geometry.
    private mutating func statedError(of fix: Fix, at now: Instant, uere: Metres) -> Metres? {
        if let satellites = fix.satellitesUsed { latestCount = (satellites, now) }
        if let error = fix.receiverAccuracy { latestEstimate = (error, now) }

        var fromDOP = fix.accuracy(uere: uere)
        if let latestCount, latestCount.satellites == 4, now - latestCount.at <= Self.statementLasts {
            fromDOP = fromDOP.map { $0 * Self.factorForFourSatellites }
        }
        guard let latestEstimate, now - latestEstimate.at <= Self.statementLasts else { return fromDOP }
        return max(fromDOP ?? uere, latestEstimate.error)
    }

    /// Returns the error that HDOP does not show, such as that from the atmosphere.
    ///
    /// It is 0.8 × uere for a running receiver, and 1.1 × uere for two minutes after a start's first fix. For the first
    /// 20 s of those, 3 × uere × 2^(−t / 3 s) is added, where t is the time since that fix.
    private static func addedError(_ circumstances: Circumstances) -> Metres {
        guard let age = circumstances.sinceStart, age < startLasts else { return circumstances.uere * 0.8 }
        let earlyDrift = age < earlyStartLasts ? 3 * exp2(-age.inSeconds / 3) : 0
        return circumstances.uere * (1.1 + earlyDrift)
    }
}
