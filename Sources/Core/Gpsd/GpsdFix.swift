import Geo
import PinfixAccuracy

/// A fix as gpsd's clients are told of it.
package struct GpsdFix {
    package var fix: Fix
    /// Whether the height is measured and not assumed. Even then, this epoch may not state it.
    package var is3D: Bool
    /// The radius that holds about two fixes in three, if that is known.
    package var accuracy: Metres?

    package init(_ fix: Fix, is3D: Bool, accuracy: Metres?) {
        self.fix = fix
        self.is3D = is3D
        self.accuracy = accuracy
    }
}

/// Turns epochs into `GpsdFix`es. Both the mode and the accuracy depend on the epochs that came before.
package struct GpsdFixMaker {
    /// Each sentence has its own rate, so what GSA or GGA said about the mode also holds for the fixes this soon after.
    private static let modeLasts: Duration = .seconds(10)

    private var estimator: AccuracyEstimator = AccuracyEstimator()
    private var latestDimensions: (is3D: Bool, at: Instant)?
    private var lastHeight: Instant?
    /// When the last fix that was not weak came, and when the first one of the latest start did.
    private var lastSolidFix: Instant?
    private var firstFixOfStart: Instant?
    private var isStarting: Bool = false

    package init() {}

    /// Takes each epoch. Unless `widens` is set, the accuracy is HDOP × `uere` or the receiver's own estimate.
    package mutating func take(_ epoch: Epoch, at now: Instant, uere: Metres, widens: Bool) -> GpsdFix? {
        noteStart(in: epoch, at: now)
        guard let fix = epoch.fix else { return nil }
        var accuracy = fix.accuracy(uere: uere).map { max($0, fix.receiverAccuracy ?? $0) }
        if widens {
            let circumstances = AccuracyEstimator.Circumstances(
                uere: uere, sinceStart: firstFixOfStart.map { now - $0 })
            accuracy = estimator.claim(for: fix, strength: epoch.signalStrength, at: now, circumstances).stated
        }
        return GpsdFix(fix, is3D: is3D(fix, statedAs: epoch.dimensions, at: now), accuracy: accuracy)
    }

    /// The receiver is starting if it has no good fix, and has had none lately.
    private mutating func noteStart(in epoch: Epoch, at now: Instant) {
        if epoch.fix?.isWeak == false {
            if isStarting { firstFixOfStart = now }
            isStarting = false
            lastSolidFix = now
        } else if epoch.refusal == nil {
            isStarting = lastSolidFix.map { now - $0 >= AccuracyEstimator.startLasts } ?? true
        }
    }

    /// What the receiver says in GSA or UBX decides. Without that, a fix is 3D if a height has come lately.
    private mutating func is3D(_ fix: Fix, statedAs dimensions: Epoch.Dimensions?, at now: Instant) -> Bool {
        if let dimensions { latestDimensions = (dimensions == .three, now) }
        if fix.altitude != nil { lastHeight = now }
        if fix.isWeak { return false }
        if let latestDimensions, now - latestDimensions.at <= Self.modeLasts { return latestDimensions.is3D }
        guard let lastHeight else { return false }
        return now - lastHeight <= Self.modeLasts
    }
}
