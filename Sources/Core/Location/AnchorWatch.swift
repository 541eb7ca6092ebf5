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
    private(set) var alarm: Alarm?
    private var isSilenced: Bool = false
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

    /// When `review(at:)` must next be called. It is nil once the signal is gone, until a good fix comes.
    var deadline: Instant? { recovery < Self.proofOfSignal ? goodFixDue : nil }

    /// Whether the boat lies at its anchor, as far as the fixes so far have shown.
    var holds: Bool { side == .inside }

    var state: WatchState {
        if let alarm { return .alarm(alarm.cause, isSilenced: isSilenced) }
        return side == .unknown ? .waiting : .on
    }

    /// Returns true if the receiver is known to be inside, false if it is known to be outside, and nil if in doubt.
    mutating func take(_ sample: Sample, at now: Instant) -> Bool? {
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

        let beyondEdge = sample.point.metres(to: centre) - region.radius.value
        let isFixInside = isGoodFix && beyondEdge <= 0
        // The margin is 3 m up to a wander of 6 m, because that much is mostly an allowance that every fix gets.
        // A greater wander shows real scatter, and each further metre of it adds 2 m.
        let margin = max(sample.wander * 2 - 9, 3)
        let isFixOutside = beyondEdge > margin
        let isDoubtful = sample.wander > Self.doubtfulShare * sample.plainAccuracy
        // In a poor signal that margin is wide, and a slow drag would take long to cross it. So half of it is enough
        // if the fixes stay beyond it for longer.
        let isFixAdrift = beyondEdge > max(sample.wander - 3, 3)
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

    /// Raises, changes or clears the alarm as the fixes so far require. Returns the report, if there was a change.
    mutating func review(at now: Instant) -> Report? {
        if now >= goodFixDue { recovery = Self.proofOfSignal }
        let cause = causeForAlarm
        guard cause != alarm?.cause else { return nil }
        isSilenced = false
        guard let cause else { return alarm.take().map { .alarm(.cleared, $0) } }
        let raised = Alarm(cause, region: region)
        alarm = raised
        return .alarm(.raised, raised)
    }

    /// Continues an alarm from before a restart, if it was for this same circle.
    mutating func resume(_ alarm: Alarm) {
        // The journal rounds the centre and the radius, so allow them to differ by 10 cm in all.
        let shift = alarm.region.centre.distance(to: region.centre).value
        let growth = abs(alarm.region.radius.value - region.radius.value)
        guard alarm.region.name == region.name, shift + growth < 0.1 else { return }
        switch alarm.cause {
        case .outside: side = .outside
        case .noFix, .unknown: recovery = Self.proofOfSignal
        }
    }

    mutating func silence() -> Report? {
        guard let alarm, !isSilenced else { return nil }
        isSilenced = true
        return .alarm(.silenced, alarm)
    }

    /// Being outside outranks having no fix.
    private var causeForAlarm: Alarm.Cause? {
        if side == .outside { return .outside }
        return recovery > .zero ? .noFix : nil
    }

    /// Runs the `evidence` timer up or down by `step`. If it reaches `proof`, it is reset and the result is true.
    private mutating func weigh(contradicts: Bool, for step: Duration, proof: Duration) -> Bool {
        evidence = contradicts ? evidence + step : max(evidence - step, .zero)
        guard evidence >= proof else { return false }
        evidence = .zero
        return true
    }
}

// The watches belong to the context and not to the tracker. The tracker is copied for each epoch, and changing an
// array inside a copy would allocate.
extension Context {
    var watchState: WatchState? {
        if let mostUrgent = watches.max(by: { $0.state.urgency < $1.state.urgency }) { return mostUrgent.state }
        return regions.hasWatched ? .off : nil
    }

    var watchDeadline: Instant? { watches.reduce(nil) { Instant.earliest($0, $1.deadline) } }

    /// Keeps a watch on each watched region in `all`, and ends the other watches.
    ///
    /// An unchanged region keeps its watch. A region that has changed gets a new one, and its old alarm is cleared.
    mutating func watch(_ all: [Region], isStarting: Bool) {
        let old = watches
        var unclaimed = Dictionary(old.map { ($0.region, $0) }) { first, _ in first }
        watches = []
        for (index, region) in all.enumerated() where region.isWatched {
            var watch =
                unclaimed.removeValue(forKey: region)
                ?? AnchorWatch(region, index: index, at: now, isStarting: isStarting)
            watch.index = index
            watches.append(watch)
        }
        for watch in old where unclaimed[watch.region] != nil {
            if let alarm = watch.alarm { report(.alarm(.cleared, alarm)) }
        }
    }

    mutating func reportWatchedCrossings(at position: Position, _ sample: Sample) {
        for slot in watches.indices {
            guard let isInside = watches[slot].take(sample, at: now),
                let change = regions.settle(watches[slot].region, at: watches[slot].index, isInside: isInside)
            else { continue }
            report(.region(change, watches[slot].region, named(position)))
        }
    }

    mutating func resume(_ alarms: [Alarm]) {
        for slot in watches.indices {
            for alarm in alarms { watches[slot].resume(alarm) }
        }
    }

    mutating func reviewAlarms() {
        for slot in watches.indices {
            if let change = watches[slot].review(at: now) { report(change) }
        }
    }

    mutating func silenceAlarms() {
        for slot in watches.indices {
            if let change = watches[slot].silence() { report(change) }
        }
    }
}
