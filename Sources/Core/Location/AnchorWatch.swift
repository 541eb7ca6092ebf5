import Geo
import PinfixMotion

extension Region {
    /// With a worse accuracy than this, a watch could not tell a dragging anchor from the scatter of the fixes.
    package var worstAccuracyToWatch: Metres { max(radius * 0.5, Metres(10)) }
}

/// The anchor watch on one region.
///
/// An ordinary region avoids false exits by a wide margin beyond its edge. A watch must notice a short drag, so its
/// margin is narrow, and it requires the fixes to stay outside for some time.
struct AnchorWatch {
    /// Where the fixes so far have shown the receiver to be.
    private enum Side {
        case unknown, inside, outside
    }

    /// What the newest fix says about the watch.
    private struct Sighting {
        let place: Coordinate
        let distance: Metres
        let limit: Metres
        let receivedAt: Instant
    }

    /// `evidence` must reach this before an exit counts. Reflections come in bursts of only a few seconds.
    private static let proofOfLeaving: Duration = .seconds(10)
    /// It must reach this instead if doubt makes the wander over `doubtfulShare` times the plain accuracy. A receiver
    /// that contradicts itself strays for longer.
    private static let proofInDoubt: Duration = .seconds(30)
    private static let doubtfulShare: Double = 1.1
    /// The same for `driftEvidence`. A poor signal strays past the narrower margin too, but seldom for a whole minute.
    private static let proofOfDrift: Duration = .seconds(60)
    /// `evidence` must reach this before a return counts. It is longer, so that an alarm does not end too readily.
    private static let proofOfReturn: Duration = .seconds(30)
    /// Good fixes must come for this long to clear a `no-fix` alarm, so that a flickering signal gives a steady alarm.
    private static let proofOfSignal: Duration = .seconds(10)
    /// One fix counts for at most this much time, so it takes at least three fixes to prove anything.
    private static let longestStep: Duration = .seconds(4)
    /// The `no-fix` alarm is raised after this long without a good fix.
    private static let longestGap: Duration = .seconds(30)
    /// The same limit for a receiver that has just been switched on. It must find satellites and stop drifting first.
    private static let longestStart: Duration = .seconds(120)

    let region: Region
    private let centre: Point
    /// The region's index in the settings.
    var index: Int
    private var bell: AlarmBell = AlarmBell()
    private var sighting: Sighting?
    private var side: Side = .unknown
    /// A timer that counts up while fixes contradict `side`, and down to zero while they do not.
    private var evidence: Duration = .zero
    /// The same kind of timer for fixes beyond the narrower margin.
    private var driftEvidence: Duration = .zero
    private var lastClock: Int64?
    /// When the `no-fix` alarm is raised, unless a good fix comes first.
    private var goodFixDue: Instant
    /// How much longer good fixes must come before the `no-fix` alarm is cleared. It is zero if there is no such alarm.
    private var recovery: Duration = .zero

    init(_ region: Region, index: Int, at now: Instant, isStarting: Bool) {
        self.region = region
        centre = Point(region.centre)
        self.index = index
        goodFixDue = now + (isStarting ? Self.longestStart : Self.longestGap)
    }

    /// When `review` must next be called: to raise the `no-fix` alarm, or to end a silence.
    func deadline(snooze: Duration) -> Instant? {
        let isSignalGone = recovery >= Self.proofOfSignal
        return Instant.earliest(isSignalGone ? nil : goodFixDue, bell.silencedAt.map { $0 + snooze })
    }

    /// The alarm in force, silenced or not.
    var alarm: Alarm? { bell.cause.map { Alarm($0, region: region) } }

    /// Whether the boat lies at its anchor, as far as the fixes so far have shown.
    var holds: Bool { side == .inside }

    var state: WatchState {
        if let cause = bell.cause { return .alarm(cause, isSilenced: bell.silencedAt != nil) }
        return side == .unknown ? .waiting : .on
    }

    /// How far the boat is within the limit, by the newest fix.
    var room: Metres { sighting.map { $0.limit - $0.distance } ?? region.radius }

    func detail(snooze: Duration, at now: Instant) -> WatchDetail {
        let snoozeLeft = bell.silencedAt.map { max($0 + snooze - now, .zero) }
        return WatchDetail(region: region, reading: reading(at: now), snoozeLeft: snoozeLeft)
    }

    /// Returns true if the receiver is known to be inside, false if it is known to be outside, and nil if in doubt.
    mutating func take(_ position: Position, _ sample: Sample, at now: Instant) -> Bool? {
        let sinceLastSample = Duration.milliseconds(sample.clock - (lastClock ?? sample.clock))
        let step = min(max(sinceLastSample, .zero), Self.longestStep)
        lastClock = sample.clock
        // Doubt widens the margins below. It makes a fix useless only once its error is wider than the whole circle.
        let isGoodFix =
            sample.plainAccuracy <= region.worstAccuracyToWatch.value
            && sample.accuracy <= 4 * region.worstAccuracyToWatch.value
        if isGoodFix {
            goodFixDue = now + Self.longestGap
            recovery = max(recovery - step, .zero)
        }

        let distance = Metres(sample.point.metres(to: centre))
        let beyondEdge = (distance - region.radius).value
        let isFixInside = isGoodFix && beyondEdge <= 0
        // The margin is 3 m up to a wander of 6 m, because that much is mostly an allowance that every fix gets.
        // A greater wander shows real scatter, and each further metre of it adds 2 m.
        let margin = max(sample.wander * 2 - 9, 3)
        let isFixOutside = beyondEdge > margin
        let isDoubtful = sample.wander > Self.doubtfulShare * sample.plainAccuracy
        // In a poor signal that margin is wide, and a slow drag would take long to cross it. So half of it is enough
        // if the fixes stay beyond it for longer. No alarm comes nearer than that, so it is the limit that users see.
        let limit = region.radius + Metres(max(sample.wander - 3, 3))
        sighting = Sighting(
            place: position.fix.coordinate, distance: distance, limit: limit, receivedAt: position.receivedAt)
        let isFixAdrift = distance > limit
        driftEvidence = isFixAdrift ? driftEvidence + step : max(driftEvidence - step, .zero)

        if side == .outside {
            if weigh(contradicts: isFixInside, for: step, proof: Self.proofOfReturn) { side = .inside }
        } else if weigh(
            contradicts: isFixOutside, for: step, proof: isDoubtful ? Self.proofInDoubt : Self.proofOfLeaving)
        {
            side = .outside
        } else if driftEvidence >= Self.proofOfDrift {
            side = .outside
            evidence = .zero
        } else if isFixInside {
            side = .inside
        }
        guard side == .outside else { return isFixInside ? true : nil }
        driftEvidence = .zero
        return false
    }

    /// Forgets where the boat lay, because the track has lost its signal.
    mutating func loseSight() { sighting = nil }

    /// Raises, changes or clears the alarm as the fixes so far require. Returns the report, if there was a change.
    mutating func review(snooze: Duration, at now: Instant) -> Report? {
        if now >= goodFixDue { recovery = Self.proofOfSignal }
        let trouble = AlarmBell.Trouble(isOutside: side == .outside, lacksFix: recovery > .zero)
        let distance = currentSighting(at: now)?.distance
        guard let (change, cause) = bell.review(trouble, distance: distance, snooze: snooze, at: now) else {
            return nil
        }
        return .alarm(change, Alarm(cause, region: region, reading: change == .raised ? reading(at: now) : nil))
    }

    /// Continues an alarm from before a restart, if it was for this same circle.
    mutating func resume(_ alarm: Alarm) {
        guard alarm.belongs(to: region) else { return }
        switch alarm.cause {
        case .outside: side = .outside
        case .noFix, .unknown: recovery = Self.proofOfSignal
        }
    }

    mutating func silence(at now: Instant) -> Report? {
        bell.silence(at: now).map { .alarm(.silenced, Alarm($0, region: region)) }
    }

    private func currentSighting(at now: Instant) -> Sighting? {
        guard let sighting, !Age(elapsed: now - sighting.receivedAt, isInDoubt: false).isStale else { return nil }
        return sighting
    }

    private func reading(at now: Instant) -> WatchReading? {
        currentSighting(at: now).map {
            WatchReading(distance: $0.distance, bearing: region.centre.bearing(to: $0.place), limit: $0.limit)
        }
    }

    /// Runs the `evidence` timer up or down by `step`. If it reaches `proof`, it is reset and the result is true.
    private mutating func weigh(contradicts: Bool, for step: Duration, proof: Duration) -> Bool {
        evidence = contradicts ? evidence + step : max(evidence - step, .zero)
        guard evidence >= proof else { return false }
        evidence = .zero
        return true
    }
}
