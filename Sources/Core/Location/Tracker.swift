import Geo
import PinfixAccuracy
import PinfixMotion

/// Runs mode `track`. It reports positions, losses of the signal, pauses, visits and headings.
struct Tracker {
    /// Whether the track follows every fix, or rests because the receiver stands still.
    private enum Attention: Equatable {
        case following
        /// The receiver stands still, and the port is open for a fix that shows whether it still does.
        case paused
        /// The track is paused, and the port is closed to save power.
        case napping(until: Instant)
    }

    /// The latest fix of a receiver that is still starting. It is held back, because its drift would look like a trip.
    private struct HeldFix {
        let position: Position
        /// When the wait ends, or when the fixes count as having stopped, whichever is earlier.
        let until: Instant
    }

    /// The port stays open if a region begins within this distance, because it could be crossed unseen during a nap.
    private static let napReach: Metres = Metres(150)
    /// After the port is opened, it may take this long to get a fix that is known to be current.
    private static let wakingTime: Duration = .seconds(5)

    // The signal, the attention and a held fix vary independently. For example, a paused track can lose its signal, and
    // then its receiver can restart. `phase` says which of them is shown.
    private var signal: SignalMonitor
    private var attention: Attention = .following
    private var held: HeldFix?

    private var accuracy: AccuracyFilter = AccuracyFilter()
    private var sampler: LiveSampler = LiveSampler()
    private var wildFixes: WildFixFilter = WildFixFilter()
    /// The newest usable position. It belongs to the sample that `wildFixes` may be holding.
    private var newest: Position?
    /// While the first fix waits for a second to bear it out, this is when the search for it would have ended.
    private var searchEnd: Instant?
    private var writer: TrackWriter = TrackWriter()
    private var turns: HeadingFilter = HeadingFilter()
    /// The first sample since the track began or its signal came back. A signal often comes just as a trip begins, so
    /// the time before it does not count towards a pause.
    private var firstSample: Sample?

    init(at now: Instant, settings: LocatorSettings) { signal = SignalMonitor(at: now, settings: settings) }

    var status: Locator.Status {
        switch attention {
        case .napping(let end):
            Locator.Status(phase: phase, isTracking: true, wantsReceiver: false, deadline: end)
        case .following, .paused:
            Locator.Status(phase: phase, isTracking: true, wantsReceiver: true, deadline: held?.until ?? deadline)
        }
    }

    private var phase: Locator.Phase {
        switch signal.state {
        case .lost: .lost
        case .awaitingFirstFix: .searching
        case .receiving where held != nil || searchEnd != nil: .searching
        case .receiving: isPaused ? .paused : .tracking
        }
    }

    private var deadline: Instant? { Instant.earliest(signal.deadline, searchEnd) }

    private var isPaused: Bool { attention != .following }

    mutating func handle(_ step: Step, _ context: inout Context) {
        switch step {
        case .start(let trigger):
            context.backlog.reserve()
            context.report(.tracking(trigger, .track))
        case .epoch(let epoch, let position, let heading): take(epoch, position: position, heading: heading, &context)
        case .tick: tick(&context)
        case .wake: wake(at: context.now)
        case .newMap:
            writer.isNextDue = true
            wake(at: context.now)
        case .finish:
            releaseHeld(&context)
            releaseNewest(&context)
            context.reportLastVisit()
        }
    }

    private mutating func take(_ epoch: Epoch, position: Position?, heading: Heading?, _ context: inout Context) {
        signal.take(epoch, at: context.now, settings: context.settings)
        var isUsable = false
        if context.warmUp.isStarting, let waitEnd = context.warmUp.end(context.settings.forWarmUp) {
            if let position { held = HeldFix(position: position, until: min(waitEnd, context.now + signal.timeout)) }
            if let held { context.latest = held.position }
        } else {
            held = nil
            if let position, accuracy.admits(position, settings: context.settings) {
                isUsable = true
                // A track waits only for a receiver that is starting. One that was already running does not drift,
                // and unlike a search, a track does not depend on a single fix being right.
                if !context.warmUp.isStarting { context.warmUp.finish() }
                take(usable: position, &context)
            }
        }

        guard let heading, let leastTurn = context.settings.headingFilter else { return }
        // A course over ground is only as good as the fix that it came with. A compass needs no fix.
        let isCourseSound = isUsable && !isPaused && !wildFixes.isHolding && !context.motion.model.isKnownToStand
        guard heading.source == .compass || isCourseSound, turns.admits(heading, turnedBy: leastTurn) else { return }
        // Without a fix, the receiver's clock may be wrong, so the report then carries no time.
        context.report(.heading(heading, time: position?.fix.time))
    }

    private mutating func tick(_ context: inout Context) {
        if case .napping(let end) = attention {
            if context.now >= end { wake(at: context.now) }
            return
        }
        if let until = held?.until {
            guard context.now >= until else { return }
            if let waitEnd = context.warmUp.end(context.settings.forWarmUp), until < waitEnd {
                // The fixes stopped before the wait was over. The held one may still have been drifting, so drop it.
                held = nil
            } else {
                releaseHeld(&context)
            }
        }
        guard let deadline, context.now >= deadline else { return }
        releaseNewest(&context)
        // If a reload set `distance-filter` to 0 while the first fix was held back, nothing has written that fix.
        if context.settings.reportsEveryEpoch, !writer.hasWritten, let newest { writer.write(newest, &context) }
        if signal.expires(at: context.now) {
            context.report(.lost(trouble: context.health.trouble, refusal: context.health.refusal))
            context.loseSightOfBoat()
        }
    }

    /// Ends the wait for a starting receiver, and uses the held fix if it is accurate enough.
    private mutating func releaseHeld(_ context: inout Context) {
        guard let position = held.take()?.position else { return }
        context.warmUp.finish()
        guard accuracy.admits(position, settings: context.settings) else { return }
        take(usable: position, &context)
        // The fixes that came during the wait have borne this one out.
        if searchEnd != nil { releaseNewest(&context) }
    }

    private mutating func wake(at now: Instant) {
        if case .napping = attention { attention = .paused }
        signal.wake(at: now)
    }

    private mutating func take(usable position: Position, _ context: inout Context) {
        let isFirst = newest == nil
        var link: Sample.Link = isFirst ? .gap : .followed
        if case .lost = signal.state { link = .gap }
        if case .awaitingFirstFix = signal.state { searchEnd = signal.deadline }
        signal.takeUsableFix(at: context.now)
        let sample = sampler.sample(of: position, link: link, after: context.motion.model.last)
        let (released, current) = wildFixes.take(sample)
        if let released, let newest { follow(newest, released, &context) }
        newest = position
        if let current { follow(position, current, &context) }
        if context.settings.reportsEveryEpoch {
            // The first fix is written at once, so the regions that it names must be known by then.
            if isFirst { releaseNewest(&context) }
            // Even a wild fix is written, though it crosses no region and ends no visit.
            arrive(at: context.judged(position), &context)
            writer.write(context.judged(position), &context)
        }
        writer.flushIfAtRest(&context)

        guard isPaused, current != nil, let halt = context.motion.model.halt else { return }
        let hintsAtMovement = sample.statesMovement || halt.place.metres(to: sample.point) > sample.scatter / 2
        if !hintsAtMovement { napIfSafe(at: position.fix.coordinate, context) }
    }

    /// Acts on the fix that `wildFixes` is holding, because no later one will come to bear it out.
    private mutating func releaseNewest(_ context: inout Context) {
        if let sample = wildFixes.release(), let newest { follow(newest, sample, &context) }
    }

    /// Closes the port for a while, unless that could miss a region or make a heartbeat late.
    private mutating func napIfSafe(at place: Coordinate, _ context: Context) {
        guard !context.regions.hasEntrance(within: Self.napReach, of: place) else { return }
        let end = context.now + context.settings.activity.nap
        guard !writer.isHeartbeatDue(at: end + Self.wakingTime, context.settings) else { return }
        attention = .napping(until: end)
    }

    /// Acts on a fix that is known not to be wild.
    private mutating func follow(_ unjudged: Position, _ unmarked: Sample, _ context: inout Context) {
        var sample = unmarked
        sample.isAtAnchor = context.isAtAnchor
        let change = context.motion.take(sample)
        let position = context.judged(unjudged)
        arrive(at: position, &context)
        if firstSample == nil { firstSample = sample }

        let hasLeft = change.left != nil
        if !hasLeft, change.isAtRest { context.backlog.clear() }
        // The fixes since the last rest are about to be written, so the records before them take the first one's time.
        let departure = hasLeft ? context.backlog.positions.first ?? position : position
        if isPaused, hasLeft || !context.mayPause {
            attention = .following
            context.report(.resumed(context.named(departure)))
        }
        context.reportVisitIfLeft(at: departure.fix.time)
        if hasLeft { writer.writeBacklog(&context) }
        if change.isAtRest || change.cameToRest { context.lastAtRest = position }

        context.reportWatchedCrossings(at: position, sample)
        // A fix that has strayed from a standing receiver crosses nothing, unless it is later written from the backlog.
        if context.motion.model.isMoving || change.isAtRest {
            context.reportCrossings(at: position, sample, standingAt: context.motion.model.halt?.place)
        }
        // Epochs come a little unevenly, so the next one is expected after 90% of the usual interval.
        let nextFix = position.receivedAt + signal.epochInterval * 9 / 10
        writer.take(context.judged(position), after: change, nextFix: nextFix, &context)

        if !isPaused, context.mayPause, change.isAtRest, !sample.statesMovement, hasStoodLongEnough(context) {
            attention = .paused
            context.report(.paused(context.named(position)))
        }
    }

    private func hasStoodLongEnough(_ context: Context) -> Bool {
        guard let halt = context.motion.model.halt, let firstSample else { return false }
        let seconds = min(halt.seconds, halt.last.seconds(since: firstSample))
        return seconds >= context.settings.activity.pauseAfter.inSeconds
    }

    /// Makes `position` the latest one, and reports `found` if the signal had been lost.
    private mutating func arrive(at position: Position, _ context: inout Context) {
        context.latest = position
        searchEnd = nil
        guard signal.recovers() else { return }
        context.report(.found(context.named(position)))
        context.backlog.clear()
        firstSample = nil
    }
}

extension Context {
    fileprivate var mayPause: Bool { settings.autoPause && !settings.reportsEveryEpoch && watches.isEmpty }

    fileprivate var isAtAnchor: Bool { watches.contains { $0.holds } }

    /// Returns the position with what is now known about the receiver's movement.
    fileprivate func judged(_ position: Position) -> Position {
        var judged = position
        judged.isAtAnchor = isAtAnchor
        judged.isStanding = motion.model.isKnownToStand
        return judged
    }
}
