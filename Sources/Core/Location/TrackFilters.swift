import Geo

/// Admits the fixes that are accurate enough for a track.
///
/// A fix of unknown accuracy is admitted unless there is evidence against it, because some receivers never state HDOP.
struct AccuracyFilter {
    /// Some receivers state HDOP in only some of their epochs.
    /// After a poor accuracy, fixes that state none are refused for this long.
    private static let memory: Duration = .seconds(10)

    private var lastStated: (isGood: Bool, at: Instant)?

    mutating func admits(_ position: Position, within limit: Metres) -> Bool {
        if position.accuracy != nil {
            lastStated = (position.isWithin(limit), position.receivedAt)
            return position.isWithin(limit)
        }
        if position.fix.isWeak { return false }
        guard let lastStated else { return true }
        // This receiver has stated real values of HDOP before, so its 99 means "very bad" and not "unknown".
        if (position.fix.hdop ?? 0) >= Fix.unknownHDOP { return false }
        return lastStated.isGood || position.receivedAt - lastStated.at > Self.memory
    }
}

/// Drops a lone wild fix. A fix that is further away than the speed explains is held until the next one arrives.
/// If the track comes back, the held fix is dropped. If the track goes on from there, it is released.
struct JumpFilter {
    /// In a longer gap between fixes, the receiver may really have gone somewhere and come back.
    private static let longestStep: Duration = .seconds(10)
    /// In metres a second, about 250 km/h. A jump that needs a higher speed is suspect.
    private static let fastestTravel: Double = 70
    /// In metres. A fix may be this much further away than the speed explains, because of its own scatter.
    private static let noise: Double = 8
    /// The receiver may have sped up by this factor since the last fix.
    private static let speedMargin: Double = 1.5
    /// In seconds. It is the interval of a 20 Hz receiver, and keeps a speed from being divided by zero.
    private static let shortestInterval: Double = 0.05

    /// The last sample that was accepted.
    private var last: Sample?
    private var held: Sample?
    /// The speed between the last two accepted fixes, in metres a second.
    /// It is needed for receivers that state no speed, or too low a speed.
    private var observedSpeed: Double = 0

    var isHolding: Bool { held != nil }

    /// Returns the samples to act on, in order. `released` is an earlier one that was held and has proved true.
    /// `current` is this one, unless it is now being held.
    mutating func take(_ sample: Sample) -> (released: Sample?, current: Sample?) {
        var released: Sample?
        if let held, let last, !Self.isSpike(held, between: last, and: sample) {
            released = held
            accept(held)
        }
        held = isExpected(sample) ? nil : sample
        guard held == nil else { return (released, nil) }
        accept(sample)
        return (released, sample)
    }

    /// Call this when the track ends and no next fix will come. Returns the held fix if there was time to travel to it.
    mutating func finish() -> Sample? {
        defer { held = nil }
        guard let held, let last, Self.isWithinReach(held, of: last) else { return nil }
        return held
    }

    private mutating func accept(_ sample: Sample) {
        if let last {
            observedSpeed = Self.speed(from: last, to: sample, overAtLeast: Self.shortestInterval)
        }
        last = sample
    }

    private func isExpected(_ sample: Sample) -> Bool {
        guard let last else { return true }
        // Use the speed of the last accepted fix, because the speed in a wild fix may be wild too.
        let speed = max(last.position.fix.metresPerSecond ?? 0, observedSpeed)
        let seconds = min(sample.at - last.at, Self.longestStep).inSeconds
        return last.place.distance(to: sample.place).value <= Self.speedMargin * speed * seconds + Self.noise
    }

    /// Whether `middle` is a wild fix, judged by the fixes on both sides of it.
    private static func isSpike(_ middle: Sample, between before: Sample, and after: Sample) -> Bool {
        if couldTravel(from: before, to: middle), couldTravel(from: middle, to: after) { return false }
        let detour = before.place.distance(to: middle.place) + middle.place.distance(to: after.place)
        let direct = before.place.distance(to: after.place)
        if detour > direct * 2 { return true }
        // After a long gap, the direct distance is long too, and a wild fix adds little to it. Such a fix shows in
        // the next step, which is impossibly fast and far faster than the step before.
        let speedBefore = speed(from: before, to: middle, overAtLeast: 1)
        let speedAfter = speed(from: middle, to: after, overAtLeast: 1)
        return speedAfter > max(fastestTravel, 3 * speedBefore) && detour > direct * 1.1
    }

    private static func speed(from start: Sample, to end: Sample, overAtLeast seconds: Double) -> Double {
        start.place.distance(to: end.place).value / max((end.at - start.at).inSeconds, seconds)
    }

    /// Whether the gap between two fixes was long enough for a real trip from one to the other.
    private static func couldTravel(from start: Sample, to end: Sample) -> Bool {
        end.at - start.at > longestStep && isWithinReach(end, of: start)
    }

    private static func isWithinReach(_ end: Sample, of start: Sample) -> Bool {
        start.place.distance(to: end.place).value <= fastestTravel * (end.at - start.at).inSeconds
    }
}

/// Admits a place if it lies far enough from the last one admitted.
struct DistanceFilter {
    private var last: Coordinate?

    /// Lets the next place through, however near it is.
    mutating func admitNext() { last = nil }

    mutating func admits(_ place: Coordinate, movedBy least: Metres) -> Bool {
        if let last, last.distance(to: place) < least { return false }
        last = place
        return true
    }
}
