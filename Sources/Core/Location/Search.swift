import Geo

/// One search: keeps the best fix and knows when it is good enough.
struct Search {
    private static let settledWithin: Metres = Metres(1)
    private static let settledAfter: Duration = .seconds(10)

    private(set) var best: Position?
    private(set) var timer: SearchTimer
    private var hasSolidFix: Bool = false
    private var hasCount: Bool = false
    private var wasWaiting: Bool = false

    init(at now: Instant, settings: LocatorSettings) { timer = SearchTimer(at: now, settings: settings) }

    /// Takes an epoch, with its position if that passed the gate, and says whether the search is over.
    mutating func take(_ epoch: Epoch, position: Position?, _ context: Context) -> EndReason? {
        let settings = context.settings
        if let fix = position?.fix, fix.satellitesUsed != nil, !hasCount {
            hasCount = true
            // The first count of satellites speaks for the fixes before it, which had none.
            if fix.isWeak {
                best = nil
                hasSolidFix = false
            }
        }
        if context.warmUp.isStarting, context.warmUp.end(settings) == nil { hasSolidFix = false }
        if let position, !position.fix.isWeak { hasSolidFix = true }
        if !hasSolidFix { timer.extend(for: epoch, at: context.now, settings: settings) }
        if context.warmUp.isStarting, let end = context.warmUp.end(settings) {
            timer.extend(past: end, settings: settings)
        }
        guard let position else { return nil }
        let isWaiting = !context.warmUp.isOver && !position.fix.isWeak
        // A lower HDOP is no reason to keep a place that the receiver has drifted or travelled away from.
        let supersedes = !position.fix.isWeak && (isWaiting || wasWaiting || context.warmUp.motion.isMoving)
        if !position.fix.isWeak { wasWaiting = isWaiting }
        if let best, !supersedes, !position.outranks(best) { return Self.settles(position, on: best) ? .settled : nil }
        best = position
        return context.warmUp.isOver && position.isWithin(settings.accuracy) ? .accurate : nil
    }

    /// A receiver that hung before it was steady has given nothing to go by.
    func result(_ context: Context) -> Position? {
        context.health.trouble == .frozen && !context.warmUp.isOver ? nil : best
    }

    private static func settles(_ position: Position, on best: Position) -> Bool {
        guard !best.fix.isWeak, !position.fix.isWeak else { return false }
        guard position.receivedAt - best.receivedAt > settledAfter else { return false }
        return position.distance(to: best) <= settledWithin
    }
}

extension Position {
    fileprivate func outranks(_ other: Position) -> Bool {
        if let accuracy, let theirs = other.accuracy, accuracy != theirs { return accuracy < theirs }
        if fix.isWeak != other.fix.isWeak { return other.fix.isWeak }
        return accuracy != nil && other.accuracy == nil
    }
}

/// How long to wait for a first fix: `timeout`, restarted for as long as a cold start is making progress.
struct SearchTimer {
    let started: Instant
    private(set) var deadline: Instant

    init(at now: Instant, settings: LocatorSettings) {
        started = now
        deadline = now + settings.timeout
    }

    /// Call for each epoch while no fix worth keeping has come.
    mutating func extend(for epoch: Epoch, at now: Instant, settings: LocatorSettings) {
        let isHeard = epoch.satellitesHeard.map { $0 > 0 } ?? true
        guard isHeard, now - started < settings.coldStart else { return }
        deadline = now + settings.timeout
    }

    /// Leaves time for the fix that ends a wait.
    mutating func extend(past end: Instant, settings: LocatorSettings) {
        deadline = max(deadline, min(end + .seconds(2), started + settings.coldStart + settings.timeout))
    }
}

/// Lets through only the fixes that are fresh and in order, from one opening of the port.
struct FreshnessFilter {
    private static let longestWait: Duration = .seconds(5)
    /// A step forward of more than this may be a wild timestamp.
    private static let longestStep: Duration = .seconds(10)

    private let opened: Instant
    private var previous: Timestamp?
    private var lastAdmitted: Timestamp?
    /// Where the clock stood before `previous`, if that was a leap.
    private var beforeLeap: Timestamp?

    init(openedAt opened: Instant) { self.opened = opened }

    mutating func admits(_ time: Timestamp, receivedAt: Instant, at now: Instant) -> Bool {
        guard receivedAt >= opened, now - receivedAt <= Self.longestWait else { return false }
        let step = previous.map { time.elapsed(since: $0) }
        let isLater = step.map { $0 > .zero } ?? true
        let undoesLeap = step != .zero && beforeLeap.map { time.elapsed(since: $0) > .zero } ?? false
        let isRepeat = time == lastAdmitted
        beforeLeap = (step ?? .zero) > Self.longestStep ? previous : nil
        // A refused fix counts as the previous one too, or a clock that was set back would be shut out for good.
        previous = time
        guard isLater || undoesLeap, !isRepeat else { return false }
        lastAdmitted = time
        return true
    }
}
