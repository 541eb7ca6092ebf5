import Geo
import PinfixAccuracy

/// Waits for a receiver's position to become steady, and has each fix's accuracy estimated.
///
/// After a start, fixes drift by tens of metres while HDOP already looks good. docs/search.md describes the rule, and
/// the recordings on which its constants were chosen.
struct WarmUp {
    /// A receiver that was powered up this recently is starting.
    private static let startLasts: Duration = AccuracyEstimator.startLasts
    /// A starting receiver must have had a fix for this long. Most of the drift happens in this time.
    private static let shortestStart: Duration = AccuracyEstimator.earlyStartLasts
    /// How long the position must be steady, for a starting receiver and for one that was already running.
    private static let steadyAfterStart: Duration = .seconds(10)
    private static let steadyWhileRunning: Duration = .seconds(3)
    /// If a starting receiver loses its fix for this long, the wait begins again.
    private static let longestGap: Duration = .seconds(5)
    /// With fewer satellites, a steady position does not end the wait after a start. Some receivers freeze their
    /// position while they stand, even if it is wrong.
    private static let enoughSatellites: Int = 8

    /// Whether the current search's wait is over.
    private(set) var isOver: Bool = false
    private(set) var motion: DriftMonitor = DriftMonitor()
    private var estimator: AccuracyEstimator = AccuracyEstimator()
    /// Whether the current search found the receiver starting. It stays set after the wait is over.
    private var isStart: Bool = false
    /// Whether drift counts as error. If the wait runs out of time, it still counts until the position has once been
    /// steady or moving.
    private var mayDrift: Bool = true
    private var searchBegan: Instant = .zero
    /// When the first fix of this wait came, not counting weak ones.
    private var firstFix: Instant?
    /// When the first fix of the latest start came. That may have been during an earlier search.
    private var firstFixOfStart: Instant?
    private var lastPowerUp: Instant?
    private var lastEpoch: Instant = .zero
    /// When the last fix that was not weak came.
    private var lastSolidFix: Instant = .zero

    /// Whether the receiver is starting and the wait for it is not over.
    var isStarting: Bool { isStart && !isOver }

    /// Returns the latest time at which the wait ends. It is nil if the wait is over, or no fix has come yet.
    func end(_ settings: LocatorSettings) -> Instant? {
        guard !isOver, let firstFix else { return nil }
        return min(firstFix + settings.warmUp, searchBegan + settings.coldStart + settings.timeout)
    }

    /// Begins a new wait. If a recent search ended while the receiver was starting, it still counts as starting.
    mutating func beginSearch(at now: Instant) {
        isStart = isStarting && now - lastEpoch < Self.startLasts
        isOver = false
        mayDrift = true
        motion = DriftMonitor()
        estimator.beginListening()
        searchBegan = now
        firstFix = nil
    }

    /// Treats the receiver as starting if it was powered up recently. Each power-up counts only once.
    mutating func notePowerUp(at instant: Instant, now: Instant) {
        if let lastPowerUp, instant <= lastPowerUp { return }
        lastPowerUp = instant
        guard now - instant < Self.startLasts else { return }
        if isOver { beginSearch(at: now) }
        isStart = true
        firstFix = nil
    }

    mutating func finish() { isOver = true }

    /// Takes each epoch, with its position if it has a fresh one. It widens that position's accuracy, and ends the
    /// wait when the position can be trusted.
    mutating func take(_ epoch: Epoch, position: inout Position?, at now: Instant, settings: LocatorSettings) {
        lastEpoch = now
        if !isOver { noteSignOfStart(in: epoch, at: now) }
        if let position, !position.fix.isWeak {
            lastSolidFix = now
            motion.take(position, isStarting: isStarting)
        }
        guard settings.warmUp > .zero else { return finish() }
        guard var solid = position else {
            if epoch.fix != nil { estimator.skipFix() }
            return
        }
        guard !solid.fix.isWeak else {
            position?.claim = claim(in: epoch, at: now, settings: settings) ?? solid.claim
            return
        }
        let firstFix = firstFix ?? now
        self.firstFix = firstFix
        if isStart { firstFixOfStart = firstFix }

        let isSteady = motion.steadyFor >= (isStart ? Self.steadyAfterStart : Self.steadyWhileRunning)
        if isSteady || motion.isMoving {
            mayDrift = false
        } else if !isOver {
            mayDrift = true
        }
        solid.claim = claim(in: epoch, at: now, settings: settings) ?? solid.claim
        position = solid

        let isTrusted = isSteady && (!isStart || Self.endsStart(solid, after: now - firstFix, settings: settings))
        let isOutOfTime = end(settings).map { now >= $0 } ?? false
        if isOutOfTime || motion.isMoving || isTrusted { finish() }
    }

    /// Returns the claim for the epoch's fix. A position's own fix would not do, because it has no course at low
    /// speeds.
    private mutating func claim(in epoch: Epoch, at now: Instant, settings: LocatorSettings) -> AccuracyClaim? {
        guard let fix = epoch.fix else { return nil }
        let circumstances = AccuracyEstimator.Circumstances(
            uere: settings.uere, sinceStart: firstFixOfStart.map { now - $0 },
            drift: mayDrift ? motion.drift : Metres(0))
        return estimator.claim(for: fix, strength: epoch.signalStrength, at: now, circumstances)
    }

    /// An epoch with no fix or a weak one shows that the receiver is starting. A refused position does not.
    private mutating func noteSignOfStart(in epoch: Epoch, at now: Instant) {
        let lacksSolidFix = epoch.fix?.isWeak ?? (epoch.refusal == nil)
        guard lacksSolidFix else { return }
        // During a start, a short loss of the fix does not begin the wait again.
        if isStart, now - lastSolidFix < Self.longestGap { return }
        isStart = true
        firstFix = nil
        motion = DriftMonitor()
    }

    /// Whether a steady position is good enough to end the wait after a start.
    private static func endsStart(_ position: Position, after sinceFirstFix: Duration, settings: LocatorSettings)
        -> Bool
    {
        guard sinceFirstFix >= shortestStart, (position.fix.satellitesUsed ?? 0) >= enoughSatellites else {
            return false
        }
        return position.isWithin(settings.mode == .track ? settings.trackAccuracy : settings.accuracy)
    }
}
