import Geo

/// Runs mode `track`. It reports positions, losses of the signal, pauses, visits and headings.
struct Tracker {
    /// Whether the track follows every fix, or rests because the receiver stands still.
    private enum Pace: Equatable {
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

    // The signal, the pace and a held fix vary independently. For example, a paused track can lose its signal, and
    // then its receiver can restart. `phase` says which of them is shown.
    private var signal: SignalMonitor
    private var pace: Pace = .following
    private var held: HeldFix?

    private var accuracy: AccuracyFilter = AccuracyFilter()
    private var jumps: JumpFilter = JumpFilter()
    private var spacing: DistanceFilter = DistanceFilter()
    private var stillness: Stillness = Stillness()
    private var visits: VisitDetector = VisitDetector()
    private var turns: HeadingFilter = HeadingFilter()
    private var previous: Sample?
    /// When the last position that was reported was received.
    private var lastWritten: Instant?

    init(at now: Instant, settings: LocatorSettings) { signal = SignalMonitor(at: now, settings: settings) }

    var status: Locator.Status {
        switch pace {
        case .napping(let end):
            Locator.Status(phase: phase, isTracking: true, wantsReceiver: false, deadline: end)
        case .following, .paused:
            Locator.Status(
                phase: phase, isTracking: true, wantsReceiver: true, deadline: held?.until ?? signal.deadline)
        }
    }

    private var phase: Locator.Phase {
        switch signal.state {
        case .lost: .lost
        case .awaitingFirstFix: .searching
        case .receiving where held != nil: .searching
        case .receiving: isPaused ? .paused : .tracking
        }
    }

    private var isPaused: Bool { pace != .following }

    mutating func handle(_ step: Step, _ context: inout Context) {
        switch step {
        case .start(let trigger): context.report(.tracking(trigger, .track))
        case .epoch(let epoch, let position, let heading): take(epoch, position: position, heading: heading, &context)
        case .tick: tick(&context)
        case .wake: wake(at: context.now)
        case .finish:
            releaseHeld(&context)
            if let lastSample = jumps.finish() { follow(lastSample, &context) }
            context.report(visits.finish())
        }
    }

    private mutating func take(_ epoch: Epoch, position: Position?, heading: Heading?, _ context: inout Context) {
        signal.take(epoch, at: context.now, settings: context.settings)
        var isUsable = false
        if context.warmUp.isStarting, let waitEnd = context.warmUp.end(context.settings) {
            if let position { held = HeldFix(position: position, until: min(waitEnd, context.now + signal.timeout)) }
            if let held { context.latest = held.position }
        } else {
            held = nil
            if let position, accuracy.admits(position, within: context.settings.trackAccuracy) {
                isUsable = true
                // A track waits only for a receiver that is starting. One that was already running does not drift,
                // and unlike a search, a track does not depend on a single fix being right.
                if !context.warmUp.isStarting { context.warmUp.finish() }
                take(usable: position, &context)
            }
        }

        guard let heading, let leastTurn = context.settings.headingFilter else { return }
        // A course over ground is only as good as the fix that it came with. A compass needs no fix.
        let isCourseSound = isUsable && !isPaused && !jumps.isHolding
        guard heading.source == .compass || isCourseSound, turns.admits(heading, turnedBy: leastTurn) else { return }
        // Without a fix, the receiver's clock may be wrong, so the report then carries no time.
        context.report(.heading(heading, time: position?.fix.time))
    }

    private mutating func tick(_ context: inout Context) {
        if case .napping(let end) = pace {
            if context.now >= end { wake(at: context.now) }
            return
        }
        if let until = held?.until {
            guard context.now >= until else { return }
            if let waitEnd = context.warmUp.end(context.settings), until < waitEnd {
                // The fixes stopped before the wait was over. The held one may still have been drifting, so drop it.
                held = nil
            } else {
                releaseHeld(&context)
            }
        }
        if signal.expires(at: context.now) {
            context.report(.lost(trouble: context.health.trouble, refusal: context.health.refusal))
        }
    }

    /// Ends the wait for a starting receiver, and uses the held fix if it is accurate enough.
    private mutating func releaseHeld(_ context: inout Context) {
        guard let position = held.take()?.position else { return }
        context.warmUp.finish()
        if accuracy.admits(position, within: context.settings.trackAccuracy) { take(usable: position, &context) }
    }

    private mutating func wake(at now: Instant) {
        if case .napping = pace { pace = .paused }
        signal.wake(at: now)
    }

    private mutating func take(usable position: Position, _ context: inout Context) {
        signal.takeUsableFix(at: context.now)
        let sample = Sample(position, after: previous)
        previous = sample
        let (released, current) = jumps.take(sample)
        if let released { follow(released, &context) }
        if let current { follow(current, &context) }
        if context.settings.reportsEveryEpoch {
            // Even a wild fix is written, though it crosses no region and ends no visit.
            arrive(at: position, &context)
            write(position, &context)
        }
        if isPaused, current != nil, stillness.isCalm { napIfSafe(at: sample.place, context) }
    }

    /// Closes the port for a while, unless that could miss a region or make a heartbeat late.
    private mutating func napIfSafe(at place: Coordinate, _ context: Context) {
        guard !context.regions.hasEntrance(within: Self.napReach, of: place) else { return }
        let end = context.now + context.settings.activity.nap
        guard !isHeartbeatDue(at: end + Self.wakingTime, context.settings) else { return }
        pace = .napping(until: end)
    }

    /// Acts on a sample that is known not to be a wild jump.
    private mutating func follow(_ sample: Sample, _ context: inout Context) {
        let position = sample.position
        arrive(at: position, &context)
        stillness.take(sample, stillAfter: context.settings.activity.pauseAfter)
        let mayPause = context.settings.autoPause && !context.settings.reportsEveryEpoch && context.watches.isEmpty
        let shouldPause = stillness.isStill && mayPause
        if isPaused, !shouldPause {
            pace = .following
            context.report(.resumed(context.named(position)))
        }
        context.report(visits.take(sample))
        context.reportWatchedCrossings(at: sample)
        context.reportCrossings(at: position)

        // Use this fix for the heartbeat if the next one would be too late. Epochs come a little unevenly, so the next
        // one is expected after 90% of the usual interval.
        let nextFix = position.receivedAt + signal.epochInterval * 9 / 10
        let isHeartbeat = isHeartbeatDue(at: nextFix, context.settings)
        if isHeartbeat { spacing.admitNext() }
        if !context.settings.reportsEveryEpoch, isHeartbeat || !isPaused { write(position, &context) }

        if !isPaused, shouldPause {
            pace = .paused
            context.report(.paused(context.named(position)))
        }
    }

    /// Makes `position` the latest one, and reports `found` if the signal had been lost.
    private mutating func arrive(at position: Position, _ context: inout Context) {
        context.latest = position
        guard signal.recovers() else { return }
        context.report(.found(context.named(position)))
        // A signal often comes back just as a trip begins, so time without a signal does not count towards a pause.
        if !isPaused { stillness = Stillness() }
    }

    /// Reports the position if it is far enough from the last one that was reported.
    private mutating func write(_ position: Position, _ context: inout Context) {
        guard spacing.admits(position.fix.coordinate, movedBy: context.settings.distanceFilter) else { return }
        lastWritten = position.receivedAt
        context.report(.position(context.named(position)))
    }

    private func isHeartbeatDue(at instant: Instant, _ settings: LocatorSettings) -> Bool {
        guard settings.heartbeat > .zero, let lastWritten else { return false }
        return instant - lastWritten >= settings.heartbeat
    }
}

extension LocatorSettings {
    fileprivate var reportsEveryEpoch: Bool { distanceFilter.value <= 0 }
}
