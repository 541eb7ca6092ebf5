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
    /// After a longer gap between epochs, the receiver was closed or gone, and may be starting. A paused track's naps
    /// are shorter.
    private static let longestNap: Duration = .seconds(20)

    private var warmUp: WarmUp = WarmUp()
    private var lastEpoch: Instant?
    private var latestDimensions: (is3D: Bool, at: Instant)?
    private var lastHeight: Instant?

    package init() {}

    /// Call this when the service begins a search or a track, so that clients get the accuracy that the journal gets.
    package mutating func beginSearch(at now: Instant) {
        warmUp.beginSearch(at: now)
        lastEpoch = now
    }

    /// Takes each epoch. `poweredAt` is when the receiver was last powered or woken, if that is known.
    package mutating func take(
        _ epoch: Epoch, receivedAt: Instant, poweredAt: Instant?, at now: Instant, settings: WarmUp.Settings
    ) -> GpsdFix? {
        if lastEpoch.map({ now - $0 > Self.longestNap }) ?? true { beginSearch(at: now) }
        lastEpoch = now
        if let poweredAt { warmUp.notePowerUp(at: poweredAt, now: now) }
        let claim = warmUp.take(epoch, receivedAt: receivedAt, at: now, settings: settings)
        guard let fix = epoch.fix else { return nil }
        // With no warm-up the claim is just HDOP × uere, so the receiver's own estimate may be larger.
        let accuracy = claim?.stated.map { max($0, fix.receiverAccuracy ?? $0) }
        return GpsdFix(fix, is3D: is3D(fix, statedAs: epoch.dimensions, at: now), accuracy: accuracy)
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
