import Geo

/// Picks the fixes that are good enough to track by, from receivers that state their accuracy and those that do not.
struct AccuracyFilter {
    /// Some receivers state HDOP in only some of their epochs.
    private static let memory: Duration = .seconds(10)

    private var lastStated: (isGood: Bool, at: Instant)?

    mutating func admits(_ position: Position, within limit: Metres) -> Bool {
        if position.accuracy != nil {
            lastStated = (position.isWithin(limit), position.receivedAt)
            return position.isWithin(limit)
        }
        if position.fix.isWeak { return false }
        guard let lastStated else { return true }
        // From a receiver that can state a real HDOP, 99 means "very bad" and not "no idea".
        if (position.fix.hdop ?? 0) >= 99 { return false }
        return lastStated.isGood || position.receivedAt - lastStated.at > Self.memory
    }
}

/// Drops a lone wild fix. A fix that the speed does not explain is held until the next one shows what it was.
struct JumpFilter {
    /// In a longer silence the receiver may really have been somewhere and come back.
    private static let longestStep: Duration = .seconds(10)
    private static let fastestTravel: Double = 70
    private static let noise: Double = 8

    private var last: Sample?
    private var held: Sample?
    /// Metres per second over the last step, for receivers that state no speed or too little.
    private var observedSpeed: Double = 0

    var isHolding: Bool { held != nil }

    /// The samples to act on, in order: one that was held and has proved true, and this one unless it is held.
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

    /// At the end no next fix will come: a held one stands if there was time to travel to it.
    mutating func finish() -> Sample? {
        defer { held = nil }
        guard let held, let last, Self.isWithinReach(held, of: last) else { return nil }
        return held
    }

    private mutating func accept(_ sample: Sample) {
        if let last {
            observedSpeed = last.place.distance(to: sample.place).value / max((sample.at - last.at).inSeconds, 0.05)
        }
        last = sample
    }

    private func isExpected(_ sample: Sample) -> Bool {
        guard let last else { return true }
        // The speed in a wild fix may be wild too, so only the last good one is asked.
        let speed = max(last.position.fix.metresPerSecond ?? 0, observedSpeed)
        let seconds = min(sample.at - last.at, Self.longestStep).inSeconds
        return last.place.distance(to: sample.place).value <= 1.5 * speed * seconds + Self.noise
    }

    private static func isSpike(_ middle: Sample, between before: Sample, and after: Sample) -> Bool {
        if couldTravel(from: before, to: middle), couldTravel(from: middle, to: after) { return false }
        let detour = before.place.distance(to: middle.place) + middle.place.distance(to: after.place)
        let direct = before.place.distance(to: after.place)
        if detour > direct * 2 { return true }
        // After a long gap the direct way is long too, and hides a wild fix: then the step after it tells.
        let seconds = max((after.at - middle.at).inSeconds, 1)
        let onward = middle.place.distance(to: after.place).value / seconds
        let inward = before.place.distance(to: middle.place).value / max((middle.at - before.at).inSeconds, 1)
        return onward > max(fastestTravel, 3 * inward) && detour > direct * 1.1
    }

    private static func couldTravel(from start: Sample, to end: Sample) -> Bool {
        end.at - start.at > longestStep && isWithinReach(end, of: start)
    }

    private static func isWithinReach(_ end: Sample, of start: Sample) -> Bool {
        start.place.distance(to: end.place).value <= fastestTravel * (end.at - start.at).inSeconds
    }
}

/// Picks the places that lie far enough from the last one picked.
struct DistanceFilter {
    private var last: Coordinate?

    mutating func admits(_ place: Coordinate, movedBy least: Metres) -> Bool {
        if let last, last.distance(to: place) < least { return false }
        last = place
        return true
    }
}
