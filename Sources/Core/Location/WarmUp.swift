import Geo
import Glibc

/// Decides when a receiver's fixes can be believed, and how far.
///
/// After a start they drift by tens of metres while HDOP already looks good. docs/search.md gives the rule in words.
struct WarmUp {
    /// A receiver that came up this recently is starting, and for this long after its first fix it is less accurate.
    private static let startLasts: Duration = .seconds(120)
    private static let shortestStart: Duration = .seconds(20)
    private static let steadyAfterStart: Duration = .seconds(10)
    private static let steadyWhileRunning: Duration = .seconds(3)
    private static let longestGap: Duration = .seconds(5)
    /// Some receivers freeze their position while they stand, right or wrong, so with fewer stillness proves little.
    private static let enoughSatellites: Int = 8

    /// Whether the wait of this search is over.
    private(set) var isOver: Bool = false
    private(set) var motion: Motion = Motion()
    private var isStart: Bool = false
    /// Until the position has once been steady or moving, its drift counts as error, even when the time is up.
    private var mayDrift: Bool = true
    private var searchBegan: Instant = .zero
    /// The first fix of this wait that is not weak.
    private var firstFix: Instant?
    /// The same of the latest start, which may have been an earlier search's.
    private var firstFixOfStart: Instant?
    private var lastPowerUp: Instant?
    private var lastEpoch: Instant = .zero
    private var lastSolidFix: Instant = .zero

    /// Whether a start is being waited out.
    var isStarting: Bool { isStart && !isOver }

    /// When the wait ends at the latest. Nil if there is none, or no fix yet to count it from.
    func end(_ settings: LocatorSettings) -> Instant? {
        guard !isOver, let firstFix else { return nil }
        return min(firstFix + settings.warmUp, searchBegan + settings.coldStart + settings.timeout)
    }

    /// A start that an earlier search did not see out goes on.
    mutating func beginSearch(at now: Instant) {
        isStart = isStarting && now - lastEpoch < Self.startLasts
        isOver = false
        mayDrift = true
        motion = Motion()
        searchBegan = now
        firstFix = nil
    }

    mutating func notePowerUp(at instant: Instant, now: Instant) {
        guard lastPowerUp.map({ instant > $0 }) ?? true else { return }
        lastPowerUp = instant
        guard now - instant < Self.startLasts else { return }
        if isOver { beginSearch(at: now) }
        isStart = true
        firstFix = nil
    }

    mutating func finish() { isOver = true }

    /// Takes each epoch with its position, if that is fresh, and gives the position the accuracy that it has earned.
    mutating func take(_ epoch: Epoch, position: inout Position?, at now: Instant, settings: LocatorSettings) {
        lastEpoch = now
        // A fix that comes and goes at first has not begun the start that counts.
        if !isOver, epoch.fix?.isWeak ?? (epoch.refusal == nil), !isStart || now - lastSolidFix >= Self.longestGap {
            isStart = true
            firstFix = nil
            motion = Motion()
        }
        if let position, !position.fix.isWeak {
            lastSolidFix = now
            motion.take(position, isStarting: isStarting)
        }
        guard settings.warmUp > .zero else { return finish() }
        guard var judged = position, !judged.fix.isWeak else { return }
        firstFix = firstFix ?? now
        if isStart { firstFixOfStart = firstFix }
        let steadyFor = isStart ? Self.steadyAfterStart : Self.steadyWhileRunning
        let isSteady = motion.steadyFor >= steadyFor
        mayDrift = !isSteady && !motion.isMoving && (mayDrift || !isOver)
        let added = max(addedError(at: now, uere: settings.uere), mayDrift ? motion.drift : Metres(0))
        judged.accuracy = judged.accuracy.map { Metres((hypot($0.value, added.value) * 10).rounded(.up) / 10) }
        position = judged
        let isProven =
            now - (firstFix ?? now) >= Self.shortestStart && judged.fix.satellitesUsed ?? 0 >= Self.enoughSatellites
            && judged.isWithin(settings.mode == .track ? settings.trackAccuracy : settings.accuracy)
        let isOutOfTime = end(settings).map { now >= $0 } ?? false
        if isOutOfTime || motion.isMoving || isSteady && (!isStart || isProven) { finish() }
    }

    /// What HDOP does not know: reflections, the atmosphere, and a start, whose own share halves every 3 s.
    private func addedError(at now: Instant, uere: Metres) -> Metres {
        guard let age = firstFixOfStart.map({ now - $0 }), age < Self.startLasts else { return uere * 0.8 }
        return uere * (1.1 + (age < Self.shortestStart ? 3 * exp2(-age.inSeconds / 3) : 0))
    }
}

/// Tells a receiver's real movement, which its stated speed explains, from the drift of its position.
struct Motion {
    private static let walkingPace: Double = 0.8
    /// The drift of a start seldom keeps this up.
    private static let cyclingPace: Double = 5
    private static let proof: Duration = .seconds(3)
    /// The time over which drift is measured.
    private static let memorySeconds: Double = 10
    /// A stated speed is a little out too.
    private static let speedMargin: Double = 1.25

    private var previous: Sample?
    /// The fixes have stayed near this one, or as near as the speed since then explains.
    private var anchor: (sample: Sample, travelled: Double)?
    private var movingSince: Sample?
    /// Running means that forget. A steady movement leaves the place behind by the speed times the memory.
    private var mean: (place: MeanPlace, speed: Double)?

    var steadyFor: Duration {
        guard let previous, let anchor else { return .zero }
        return previous.at - anchor.sample.at
    }

    var isMoving: Bool {
        guard let previous, let movingSince, previous.at - movingSince.at >= Self.proof else { return false }
        // A standing receiver may state a speed, but does not get anywhere by it.
        return movingSince.place.distance(to: previous.place).value >= Self.walkingPace * Self.proof.inSeconds
    }

    /// How far the position has lately moved with no speed to explain it.
    var drift: Metres {
        guard let previous, let mean, !isMoving else { return Metres(0) }
        let explained = Metres(mean.speed * Self.memorySeconds * Self.speedMargin)
        return max(mean.place.place.distance(to: previous.place) - explained, Metres(0))
    }

    mutating func take(_ position: Position, isStarting: Bool) {
        let sample = Sample(position, after: previous)
        let before = previous ?? sample
        let seconds = (sample.at - before.at).inSeconds
        // After a start, a low speed is part of the drift.
        let stated = position.fix.metresPerSecond.map { isStarting && $0 < Position.slowestMovement ? 0 : $0 }
        previous = sample

        let travelled = (anchor?.travelled ?? 0) + (stated ?? 0) * seconds
        let reach = max(Metres(1), position.assumedAccuracy * 0.25) + Metres(travelled * Self.speedMargin)
        let held = anchor.flatMap { $0.sample.place.distance(to: sample.place) <= reach ? $0.sample : nil }
        anchor = held.map { ($0, travelled) } ?? (sample, 0)

        // With no stated speed, only its pace tells movement from drift.
        let speed = stated ?? (seconds > 0 ? before.place.distance(to: sample.place).value / seconds : 0)
        let least = stated == nil && isStarting ? Self.cyclingPace : Self.walkingPace
        movingSince = speed >= least ? movingSince ?? sample : nil

        let share = 1 - exp(-seconds / Self.memorySeconds)
        var (place, meanSpeed) = mean ?? (MeanPlace(sample.place), 0)
        place.add(sample.place, share: share)
        meanSpeed += ((stated ?? 0) - meanSpeed) * share
        mean = (place, meanSpeed)
    }
}
