import Geo

/// Mode `track`: positions, the signal's comings and goings, pauses, visits and headings.
struct Tracker {
    /// A region that begins this near could be crossed from end to end during a nap.
    private static let napReach: Metres = Metres(150)
    /// How long a port that was closed may take to give a fix that is known to be current.
    private static let wakingTime: Duration = .seconds(5)

    private var signal: SignalMonitor
    private var accuracy: AccuracyFilter = AccuracyFilter()
    private var jumps: JumpFilter = JumpFilter()
    private var spacing: DistanceFilter = DistanceFilter()
    private var stillness: Stillness = Stillness()
    private var visits: VisitDetector = VisitDetector()
    private var turns: HeadingFilter = HeadingFilter()
    private var previous: Sample?
    /// The latest fix of a receiver that is still starting, whose drift would be drawn as a journey.
    private var held: (position: Position, until: Instant)?
    private var isPaused: Bool = false
    private var napEnd: Instant?
    /// When the last position that was written came.
    private var lastWritten: Instant?

    init(at now: Instant, settings: LocatorSettings) { signal = SignalMonitor(at: now, settings: settings) }

    var status: Locator.Status {
        let phase: Locator.Phase =
            signal.isLost ? .lost : signal.awaitsFirstFix || held != nil ? .searching : isPaused ? .paused : .tracking
        return Locator.Status(
            phase: phase, isTracking: true, wantsReceiver: napEnd == nil,
            deadline: napEnd ?? held?.until ?? signal.deadline)
    }

    mutating func handle(_ step: Step, _ context: inout Context) {
        switch step {
        case .start(let trigger): context.report(.tracking(trigger, .track))
        case .epoch(let epoch, let position, let heading): take(epoch, position: position, heading: heading, &context)
        case .tick: tick(&context)
        case .wake: wake(at: context.now)
        case .finish:
            releaseHeld(&context)
            if let doubted = jumps.finish() { follow(doubted, &context) }
            context.report(visits.finish())
        }
    }

    private mutating func take(_ epoch: Epoch, position: Position?, heading: Heading?, _ context: inout Context) {
        let waitEnd = context.warmUp.isStarting ? context.warmUp.end(context.settings) : nil
        let limit = context.settings.trackAccuracy
        let isUsable = waitEnd == nil && position.map { accuracy.admits($0, within: limit) } == true
        signal.take(epoch, at: context.now, settings: context.settings)
        held = waitEnd.flatMap { end in position.map { ($0, min(end, context.now + signal.timeout)) } ?? held }
        if let held { context.latest = held.position }
        if let position, isUsable {
            // One that was running already has no drift to wait out, and a track has no one fix that must be right.
            if !context.warmUp.isStarting { context.warmUp.finish() }
            take(position, &context)
        }
        guard let heading, let least = context.settings.headingFilter else { return }
        guard heading.source == .compass || isUsable && !isPaused && !jumps.isHolding else { return }
        // Only a fix vouches for the receiver's clock.
        if turns.admits(heading, turnedBy: least) { context.report(.heading(heading, time: position?.fix.time)) }
    }

    private mutating func tick(_ context: inout Context) {
        if let end = napEnd {
            if context.now >= end { wake(at: context.now) }
            return
        }
        if let end = held?.until {
            guard context.now >= end else { return }
            // If the fixes have stopped early, the start is still to come.
            if context.warmUp.end(context.settings).map({ end < $0 }) == true { held = nil }
            releaseHeld(&context)
        }
        if signal.expires(at: context.now) {
            context.report(.lost(trouble: context.health.trouble, refusal: context.health.refusal))
        }
    }

    private mutating func releaseHeld(_ context: inout Context) {
        guard let position = held.take()?.position else { return }
        context.warmUp.finish()
        if accuracy.admits(position, within: context.settings.trackAccuracy) { take(position, &context) }
    }

    private mutating func wake(at now: Instant) {
        napEnd = nil
        signal.wake(at: now)
    }

    private mutating func take(_ position: Position, _ context: inout Context) {
        signal.takeUsableFix(at: context.now)
        let sample = Sample(position, after: previous)
        previous = sample
        let (released, current) = jumps.take(sample)
        if let released { follow(released, &context) }
        if let current { follow(current, &context) }
        if context.settings.reportsEveryEpoch {
            // Even a wild fix is written, though it moves no region and ends no visit.
            arrive(at: position, &context)
            write(position, &context)
        }
        guard isPaused, current != nil, stillness.isCalm else { return }
        if context.regions.hasEntrance(within: Self.napReach, of: sample.place) { return }
        let end = context.now + context.settings.activity.nap
        if !isHeartbeatDue(at: end + Self.wakingTime, context.settings) { napEnd = end }
    }

    /// Acts on a sample that is known not to be wild.
    private mutating func follow(_ sample: Sample, _ context: inout Context) {
        let position = sample.position
        arrive(at: position, &context)
        stillness.take(sample, stillAfter: context.settings.activity.pauseAfter)
        let mayPause = context.settings.autoPause && !context.settings.reportsEveryEpoch && context.watches.isEmpty
        let isStill = stillness.isStill && mayPause
        if isPaused, !isStill { context.report(.resumed(context.named(position))) }
        context.report(visits.take(sample))
        context.reportWatchedCrossings(at: sample)
        context.reportCrossings(at: position)
        // This fix serves if the next would be late. Not quite a whole beat, as epochs come a little unevenly.
        let isDue = isHeartbeatDue(at: position.receivedAt + signal.beat * 9 / 10, context.settings)
        if isDue { spacing = DistanceFilter() }
        if isDue || !(isPaused && isStill), !context.settings.reportsEveryEpoch { write(position, &context) }
        if !isPaused, isStill { context.report(.paused(context.named(position))) }
        isPaused = isStill
    }

    private mutating func arrive(at position: Position, _ context: inout Context) {
        context.latest = position
        guard signal.recovers() else { return }
        context.report(.found(context.named(position)))
        // A signal often comes back just as a trip begins, so time without one does not count towards a pause.
        if !isPaused { stillness = Stillness() }
    }

    private mutating func write(_ position: Position, _ context: inout Context) {
        guard spacing.admits(position.fix.coordinate, movedBy: context.settings.distanceFilter) else { return }
        lastWritten = position.receivedAt
        context.report(.position(context.named(position)))
    }

    private func isHeartbeatDue(at instant: Instant, _ settings: LocatorSettings) -> Bool {
        settings.heartbeat > .zero && lastWritten.map { instant - $0 >= settings.heartbeat } == true
    }
}

extension LocatorSettings {
    fileprivate var reportsEveryEpoch: Bool { distanceFilter.value <= 0 }
}

/// Notices when usable fixes stop coming during a track, or never begin.
struct SignalMonitor {
    private static let shortestTimeout: Duration = .seconds(5)
    /// A port that was closed needs time to open and to find the receiver again.
    private static let timeoutAfterNap: Duration = .seconds(15)

    private(set) var isLost: Bool = false
    /// Nil once a usable fix has come.
    private var firstFixTimer: SearchTimer?
    private var due: Instant = .zero
    private var lastEpoch: Instant?
    private var lastStep: Duration?
    /// The time between epochs. It is the shorter of the last two steps, so that one gap does not stretch it.
    private(set) var beat: Duration = .zero

    init(at now: Instant, settings: LocatorSettings) { firstFixTimer = SearchTimer(at: now, settings: settings) }

    var timeout: Duration { max(Self.shortestTimeout, beat * 5 / 2) }
    var awaitsFirstFix: Bool { firstFixTimer != nil }
    var deadline: Instant? { isLost ? nil : firstFixTimer?.deadline ?? due }

    mutating func take(_ epoch: Epoch, at now: Instant, settings: LocatorSettings) {
        if let lastEpoch, now > lastEpoch {
            beat = min(now - lastEpoch, lastStep ?? .zero)
            lastStep = now - lastEpoch
        }
        lastEpoch = now
        firstFixTimer?.extend(for: epoch, at: now, settings: settings)
    }

    mutating func takeUsableFix(at now: Instant) {
        firstFixTimer = nil
        due = now + timeout
    }

    mutating func wake(at now: Instant) {
        lastEpoch = nil
        due = max(due, now + max(Self.timeoutAfterNap, timeout))
    }

    /// Whether the signal has been lost just now.
    mutating func expires(at now: Instant) -> Bool {
        guard let deadline, now >= deadline else { return false }
        isLost = true
        return true
    }

    /// Whether the signal had been lost until now.
    mutating func recovers() -> Bool {
        defer { isLost = false }
        return isLost
    }
}
