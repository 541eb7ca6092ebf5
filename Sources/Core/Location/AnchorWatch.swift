import Geo

extension Region {
    /// With worse fixes a watch could not tell dragging from their own scatter.
    package var worstAccuracyToWatch: Metres { max(radius * 0.5, Metres(10)) }
}

/// The watch on one region. An ordinary region keeps false exits away by distance, and this one by time.
struct AnchorWatch {
    /// How much longer the fixes must lie outside than not. Reflections come in bursts of a few seconds.
    private static let proofOfLeaving: Duration = .seconds(10)
    private static let proofOfReturn: Duration = .seconds(30)
    /// A signal that comes and goes must not make the alarm do so too.
    private static let proofOfSight: Duration = .seconds(10)
    /// No fix counts for more than this, so that it takes three of them to prove anything.
    private static let longestStep: Duration = .seconds(4)
    private static let longestBlindness: Duration = .seconds(30)
    /// A receiver that has just been switched on needs this long to find the sky and to stop drifting.
    private static let longestStart: Duration = .seconds(120)

    let region: Region
    /// The region's place in the settings.
    var index: Int
    private(set) var alarm: Alarm?
    private var isSilenced: Bool = false
    private var isAdrift: Bool = false
    private var hasBeenInside: Bool = false
    /// The time that speaks against `isAdrift`, less the time that speaks for it.
    private var evidence: Duration = .zero
    private var lastSample: Instant?
    private var blindAt: Instant
    /// While blind, how long good fixes must still come.
    private var recovery: Duration = .zero

    init(_ region: Region, index: Int, at now: Instant, isStarting: Bool) {
        self.region = region
        self.index = index
        blindAt = now + (isStarting ? Self.longestStart : Self.longestBlindness)
    }

    var deadline: Instant? { recovery < Self.proofOfSight ? blindAt : nil }

    var state: WatchState {
        alarm.map { .alarm($0.cause, isSilenced: isSilenced) } ?? (hasBeenInside ? .on : .waiting)
    }

    /// Returns the side of the edge that the receiver is known to be on: true for inside, or nil if there is doubt.
    mutating func take(_ sample: Sample, at now: Instant) -> Bool? {
        let step = min(max(sample.at - (lastSample ?? sample.at), .zero), Self.longestStep)
        lastSample = sample.at
        let accuracy = sample.position.assumedAccuracy
        let isSound = accuracy <= region.worstAccuracyToWatch
        if isSound {
            blindAt = now + Self.longestBlindness
            recovery = max(recovery - step, .zero)
        }
        let beyond = sample.place.distance(to: region.centre) - region.radius
        let isInside = isSound && beyond <= Metres(0)
        // Up to 6 m, `accuracy` is mostly an allowance that every fix gets. More than that is a sign of real scatter.
        let isOutside = beyond > max(accuracy * 2 - Metres(9), Metres(3))
        evidence = (isAdrift ? isInside : isOutside) ? evidence + step : max(evidence - step, .zero)
        if evidence >= (isAdrift ? Self.proofOfReturn : Self.proofOfLeaving) {
            isAdrift.toggle()
            evidence = .zero
        }
        if isInside, !isAdrift { hasBeenInside = true }
        return isAdrift ? false : isInside ? true : nil
    }

    /// The change in the alarm that the fixes so far, or their absence, call for.
    mutating func review(at now: Instant) -> Report? {
        if now >= blindAt { recovery = Self.proofOfSight }
        let cause: Alarm.Cause? = isAdrift ? .outside : recovery > .zero ? .noFix : nil
        guard cause != alarm?.cause else { return nil }
        let ended = alarm
        alarm = cause.map { Alarm($0, region: region) }
        isSilenced = false
        return alarm.map { .alarm(.raised, $0) } ?? ended.map { .alarm(.cleared, $0) }
    }

    /// Takes up an alarm from before a restart, if it was for this circle. A record rounds the circle's numbers.
    mutating func resume(_ alarm: Alarm) {
        let shift = alarm.region.centre.distance(to: region.centre).value
        let growth = abs(alarm.region.radius.value - region.radius.value)
        guard alarm.region.name == region.name, shift + growth < 0.1 else { return }
        if alarm.cause == .outside { isAdrift = true } else { recovery = Self.proofOfSight }
    }

    mutating func silence() -> Report? {
        guard let alarm, !isSilenced else { return nil }
        isSilenced = true
        return .alarm(.silenced, alarm)
    }
}

// The watches are the context's and not the tracker's, which is copied for each epoch.
extension Context {
    var watchState: WatchState? {
        watches.max { $0.state.urgency < $1.state.urgency }?.state ?? (regions.hasWatched ? .off : nil)
    }

    var watchDeadline: Instant? { watches.reduce(nil) { Instant.earliest($0, $1.deadline) } }

    /// Watches these regions from now on. One that has changed begins afresh, and its alarm ends.
    mutating func watch(_ all: [Region], isStarting: Bool) {
        let old = watches
        var left = Dictionary(old.map { ($0.region, $0) }) { first, _ in first }
        watches = all.indices.filter { all[$0].isWatched }.map { index in
            var watch = left.removeValue(forKey: all[index])
            watch?.index = index
            return watch ?? AnchorWatch(all[index], index: index, at: now, isStarting: isStarting)
        }
        for watch in old where left[watch.region] != nil {
            if let alarm = watch.alarm { report(.alarm(.cleared, alarm)) }
        }
    }

    mutating func reportWatchedCrossings(at sample: Sample) {
        for slot in watches.indices {
            guard let isInside = watches[slot].take(sample, at: now),
                let change = regions.settle(watches[slot].region, at: watches[slot].index, isInside: isInside)
            else { continue }
            report(.region(change, watches[slot].region, named(sample.position)))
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
