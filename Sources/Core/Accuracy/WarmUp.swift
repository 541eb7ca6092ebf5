import Geo

/// Waits for a receiver's position to become steady, and has each fix's accuracy estimated. It serves both the
/// journal and gpsd's clients.
///
/// After a start, fixes drift by tens of metres while HDOP already looks good. docs/performance.md describes the
/// recordings on which the constants were chosen.
package struct WarmUp {
    package struct Settings {
        /// The error for each unit of HDOP.
        package let uere: Metres
        /// The longest wait after the first fix. Zero turns off the wait, and leaves each accuracy at HDOP × `uere`.
        package let longestWait: Duration
        /// No wait goes on for longer than this after its search began.
        let longestSearch: Duration
        /// The accuracy that a starting receiver must reach to end the wait early.
        let accuracy: Metres

        package init(uere: Metres, longestWait: Duration, longestSearch: Duration, accuracy: Metres) {
            self.uere = uere
            self.longestWait = longestWait
            self.longestSearch = longestSearch
            self.accuracy = accuracy
        }
    }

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
    package private(set) var isOver: Bool = false
    private var motion: DriftMonitor = DriftMonitor()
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

    package init() {}

    package var isMoving: Bool { motion.isMoving }

    /// Whether the receiver is starting and the wait for it is not over.
    package var isStarting: Bool { isStart && !isOver }

    /// Returns the latest time at which the wait ends. It is nil if the wait is over, or no fix has come yet.
    package func end(_ settings: Settings) -> Instant? {
        guard !isOver, let firstFix else { return nil }
        return min(firstFix + settings.longestWait, searchBegan + settings.longestSearch)
    }

    /// Begins a new wait. If a recent search ended while the receiver was starting, it still counts as starting.
    package mutating func beginSearch(at now: Instant) {
        isStart = isStarting && now - lastEpoch < Self.startLasts
        isOver = false
        mayDrift = true
        motion = DriftMonitor()
        estimator.beginListening()
        searchBegan = now
        firstFix = nil
    }

    /// Treats the receiver as starting if it was powered up recently. Each power-up counts only once.
    package mutating func notePowerUp(at instant: Instant, now: Instant) {
        if let lastPowerUp, instant <= lastPowerUp { return }
        lastPowerUp = instant
        guard now - instant < Self.startLasts else { return }
        if isOver { beginSearch(at: now) }
        isStart = true
        firstFix = nil
    }

    package mutating func finish() { isOver = true }

    /// Takes each epoch, and returns the claim for its fix. It ends the wait when the position can be trusted.
    ///
    /// `receivedAt` is when the epoch's fix came. Pass nil for a fix that is not fresh, which then gets no claim.
    package mutating func take(_ epoch: Epoch, receivedAt: Instant?, at now: Instant, settings: Settings)
        -> AccuracyClaim?
    {
        lastEpoch = now
        if !isOver { noteSignOfStart(in: epoch, at: now) }
        let waits = settings.longestWait > .zero
        defer { if !waits { finish() } }
        guard let fix = epoch.fix else { return nil }
        guard let receivedAt else {
            estimator.skipFix()
            return nil
        }
        let plain = AccuracyClaim(stated: fix.accuracy(uere: settings.uere), isWeak: fix.isWeak)
        if !fix.isWeak {
            lastSolidFix = now
            motion.take(fix, accuracy: plain.assumed, receivedAt: receivedAt, isStarting: isStarting)
        }
        guard waits else { return plain }
        if fix.isWeak { return claim(for: fix, strength: epoch.signalStrength, at: now, uere: settings.uere) }
        return takeSolid(fix, strength: epoch.signalStrength, at: now, settings: settings)
    }

    private mutating func takeSolid(_ fix: Fix, strength: Double?, at now: Instant, settings: Settings) -> AccuracyClaim
    {
        let firstFix = firstFix ?? now
        self.firstFix = firstFix
        if isStart { firstFixOfStart = firstFix }

        let isSteady = motion.steadyFor >= (isStart ? Self.steadyAfterStart : Self.steadyWhileRunning)
        if isSteady || motion.isMoving {
            mayDrift = false
        } else if !isOver {
            mayDrift = true
        }
        let claim = claim(for: fix, strength: strength, at: now, uere: settings.uere)

        let endsStart =
            now - firstFix >= Self.shortestStart && (fix.satellitesUsed ?? 0) >= Self.enoughSatellites
            && claim.isWithin(settings.accuracy)
        let isTrusted = isSteady && (!isStart || endsStart)
        let isOutOfTime = end(settings).map { now >= $0 } ?? false
        if isOutOfTime || motion.isMoving || isTrusted { finish() }
        return claim
    }

    private mutating func claim(for fix: Fix, strength: Double?, at now: Instant, uere: Metres) -> AccuracyClaim {
        let circumstances = AccuracyEstimator.Circumstances(
            uere: uere, sinceStart: firstFixOfStart.map { now - $0 }, drift: mayDrift ? motion.drift : Metres(0))
        return estimator.claim(for: fix, strength: strength, at: now, circumstances)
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
}
