import Geo
import PinfixAccuracy

/// One search. It keeps the best fix, and decides when that is good enough.
struct Search {
    /// A search has settled if a fix that is no better comes this long after the best one, and lies within the
    /// settings' `settledWithin` of it.
    private static let settledAfter: Duration = .seconds(10)

    private(set) var best: Position?
    private(set) var timer: SearchTimer
    /// Whether a fix that is not weak has come. Until then, a cold start keeps extending the timeout.
    private var hasSolidFix: Bool = false
    /// Whether any fix has stated how many satellites it used.
    private var hasSatelliteCount: Bool = false
    /// Whether the last fix that was not weak came during the wait for a steady position.
    private var wasWaiting: Bool = false

    init(at now: Instant, settings: LocatorSettings) { timer = SearchTimer(at: now, settings: settings) }

    /// Takes an epoch, with its position if it has a fresh one. Returns a reason if the search is now over.
    mutating func take(_ epoch: Epoch, position: Position?, _ context: Context) -> EndReason? {
        if let fix = position?.fix, fix.satellitesUsed != nil, !hasSatelliteCount {
            hasSatelliteCount = true
            // If the first count of satellites is low, the earlier fixes, which had no count, were weak too.
            if fix.isWeak {
                best = nil
                hasSolidFix = false
            }
        }
        extendTimeout(for: epoch, position: position, context)
        guard let position else { return nil }

        var replacesBest = false
        if !position.fix.isWeak {
            // While the receiver drifts or travels, the latest fix replaces the best one even if its HDOP is worse.
            // So does the fix that ends the wait.
            let isWaiting = !context.warmUp.isOver
            replacesBest = isWaiting || wasWaiting || context.warmUp.isMoving
            wasWaiting = isWaiting
        }
        if let best, !replacesBest, !position.outranks(best) {
            return Self.settles(position, on: best, context.settings) ? .settled : nil
        }
        best = position
        return context.warmUp.isOver && position.isWithin(context.settings.accuracy) ? .accurate : nil
    }

    /// Returns the fix to report. There is none if the receiver froze before its position was steady.
    func result(_ context: Context) -> Position? {
        let frozeWhileDrifting = context.health.trouble == .frozen && !context.warmUp.isOver
        return frozeWhileDrifting ? nil : best
    }

    /// Extends the timeout during a cold start, and during the wait for a starting receiver.
    private mutating func extendTimeout(for epoch: Epoch, position: Position?, _ context: Context) {
        let settings = context.settings
        let waitEnd = context.warmUp.end(settings.forWarmUp)
        // A starting receiver whose wait has no end yet has had no fix, or has lost it. It is still in its cold start.
        if context.warmUp.isStarting, waitEnd == nil { hasSolidFix = false }
        if let position, !position.fix.isWeak { hasSolidFix = true }
        if !hasSolidFix { timer.extend(for: epoch, at: context.now, settings: settings) }
        if context.warmUp.isStarting, let waitEnd { timer.extend(past: waitEnd, settings: settings) }
    }

    private static func settles(_ position: Position, on best: Position, _ settings: LocatorSettings) -> Bool {
        guard !best.fix.isWeak, !position.fix.isWeak else { return false }
        guard position.receivedAt - best.receivedAt > settledAfter else { return false }
        return position.distance(to: best) <= settings.settledWithin
    }
}

extension Position {
    /// The smaller accuracy wins. Failing that, a fix that is not weak wins, and then one whose accuracy is known.
    fileprivate func outranks(_ other: Position) -> Bool {
        if let accuracy, let theirs = other.accuracy, accuracy != theirs { return accuracy < theirs }
        if fix.isWeak != other.fix.isWeak { return other.fix.isWeak }
        return accuracy != nil && other.accuracy == nil
    }
}

/// Times the wait for a first fix. The wait lasts for `timeout`, which restarts while a cold start is making progress.
struct SearchTimer {
    /// The time that is allowed for the next fix to arrive after the wait for a steady position has ended.
    private static let timeForNextFix: Duration = .seconds(2)

    let started: Instant
    private(set) var deadline: Instant

    init(at now: Instant, settings: LocatorSettings) {
        started = now
        deadline = now + settings.timeout
    }

    /// Restarts the timeout if the receiver hears satellites. Call it for each epoch until a good fix has come.
    mutating func extend(for epoch: Epoch, at now: Instant, settings: LocatorSettings) {
        // A receiver that sends no GSV is assumed to hear satellites.
        let isHeard = epoch.satellitesHeard.map { $0 > 0 } ?? true
        guard isHeard, now - started < settings.coldStart else { return }
        deadline = now + settings.timeout
    }

    /// Moves the deadline past the `end` of the wait for a steady position, within the longest time a search may take.
    mutating func extend(past end: Instant, settings: LocatorSettings) {
        let latest = started + settings.coldStart + settings.timeout
        deadline = max(deadline, min(end + Self.timeForNextFix, latest))
    }
}
