import Geo
import PinfixMotion

/// Runs mode `significant`: one search in each `interval`, and a position only after a long move.
struct SignificantChanges {
    private enum State {
        case searching(Search)
        /// The port is closed until the next search.
        case resting(until: Instant)
    }

    /// How the last search ended.
    private enum Outcome {
        case noneYet
        case fix
        /// `backOff` is the wait that followed. It doubles with each further failure.
        case failure(backOff: Duration)
    }

    /// After a failure, searches begin at most this far apart, unless `interval` is longer. A box that has stood in a
    /// garage must still see an ordinary drive.
    private static let longestBackOff: Duration = .seconds(900)
    /// The port stays closed for at least this long between two searches.
    private static let shortestRest: Duration = .seconds(1)
    /// A search for a heartbeat is expected to take up to this much longer than the last search did.
    private static let heartbeatSlack: Duration = .seconds(2)

    /// A fix that is this accurate need not move any further than `significant-distance`.
    private static let negligibleError: Metres = Metres(50)

    private var state: State
    private var outcome: Outcome = .noneYet
    private var spacing: DistanceFilter = DistanceFilter()
    private var sampler: LiveSampler = LiveSampler()
    /// When the last position that was reported was received.
    private var lastWritten: Instant?

    init(at now: Instant, settings: LocatorSettings) { state = .searching(Search(at: now, settings: settings)) }

    var status: Locator.Status {
        let phase: Locator.Phase =
            switch outcome {
            case .noneYet: .searching
            case .fix: .tracking
            case .failure: .lost
            }
        switch state {
        case .searching(let search):
            return Locator.Status(phase: phase, isTracking: true, wantsReceiver: true, deadline: search.timer.deadline)
        case .resting(let end):
            return Locator.Status(phase: phase, isTracking: true, nextWake: end, deadline: end)
        }
    }

    mutating func handle(_ step: Step, _ context: inout Context) {
        switch (step, state) {
        case (.start(let trigger), _): context.report(.tracking(trigger, .significant))
        case (.epoch(let epoch, let position, _), .searching(var search)):
            let reason = search.take(epoch, position: position, context)
            state = .searching(search)
            if reason != nil { end(search, &context) }
        case (.epoch, .resting): break
        case (.tick, .searching(let search)): if context.now >= search.timer.deadline { end(search, &context) }
        case (.tick, .resting(let end)): if context.now >= end { beginSearch(context) }
        case (.wake, _): beginSearch(context)
        case (.newMap, _):
            spacing.admitNext()
            if case .resting = state { beginSearch(context) }
        case (.finish, .searching(let search)):
            if let best = search.result(context) { follow(best, &context) }
            context.reportLastVisit()
        case (.finish, .resting): context.reportLastVisit()
        }
    }

    private mutating func beginSearch(_ context: Context) {
        state = .searching(Search(at: context.now, settings: context.settings))
    }

    private mutating func end(_ search: Search, _ context: inout Context) {
        let interval = max(context.settings.interval, Self.shortestRest)
        guard let best = search.result(context) else { return backOff(after: search, from: interval, &context) }

        let expectedLength = context.now - search.timer.started + Self.heartbeatSlack
        // If the search for the next heartbeat would begin very soon, save its power: let this fix be the heartbeat.
        if let start = startOfHeartbeatSearch(taking: expectedLength, context), start <= context.now + expectedLength {
            spacing.admitNext()
        }
        follow(best, &context)

        // The interval runs from start to start, unless this search has taken longer than the whole interval.
        var next = search.timer.started + interval
        if next <= context.now { next = context.now + interval }
        if let start = startOfHeartbeatSearch(taking: expectedLength, context) {
            next = min(next, max(start, context.now + Self.shortestRest))
        }
        state = .resting(until: next)
    }

    /// After a failed search, reports the loss once and doubles the wait. A heartbeat limits the wait.
    private mutating func backOff(after search: Search, from interval: Duration, _ context: inout Context) {
        var lastWait = interval
        if case .failure(let backOff) = outcome {
            lastWait = backOff
        } else {
            context.report(.lost(trouble: context.health.trouble, refusal: context.health.refusal))
        }
        var wait = max(interval, min(lastWait * 2, Self.longestBackOff))
        outcome = .failure(backOff: wait)
        if context.settings.heartbeat > .zero { wait = min(wait, context.settings.heartbeat) }
        let latest = search.timer.started + max(interval, Self.longestBackOff)
        state = .resting(until: min(context.now + wait, max(latest, context.now + Self.shortestRest)))
    }

    /// Returns when a search of that length must begin to give the next heartbeat in time.
    private func startOfHeartbeatSearch(taking length: Duration, _ context: Context) -> Instant? {
        guard context.settings.heartbeat > .zero, let lastWritten else { return nil }
        return lastWritten + (context.settings.heartbeat - length)
    }

    /// What is known about the time since the last fix.
    private var link: Sample.Link {
        switch outcome {
        // The last position before a restart may lie `significant-distance` from where the box then stood.
        case .noneYet: .search
        case .fix: .glimpsed
        case .failure: .gap
        }
    }

    /// Acts on the fix that a search has ended with.
    private mutating func follow(_ position: Position, _ context: inout Context) {
        context.latest = position
        if case .failure = outcome { context.report(.found(context.named(position))) }
        let sample = sampler.sample(of: position, link: link, after: context.motion.model.last)
        outcome = .fix
        let change = context.motion.take(sample)
        context.reportVisitIfLeft(at: position.fix.time)
        if change.isAtRest { context.lastAtRest = position }
        context.reportCrossings(at: position)
        // An inaccurate fix must have moved by its own error as well, or the move could be that error alone.
        let isAccurate = position.isWithin(min(context.settings.trackAccuracy, Self.negligibleError))
        let error = isAccurate ? Metres(0) : position.assumedAccuracy
        guard spacing.admits(position.fix.coordinate, movedBy: context.settings.significantDistance + error) else {
            return
        }
        lastWritten = position.receivedAt
        context.report(.position(context.named(position)))
    }
}
