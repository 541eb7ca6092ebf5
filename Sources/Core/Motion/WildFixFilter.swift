import Geo

/// Keeps wild fixes from being taken for movement.
///
/// A fix that lies further away than the speed explains is held until the next one comes. If the track comes back, the
/// held fix was a spike, and is dropped. A track's first fix is held too, since it may be a stored position. The fixes
/// that remain go through a `LeapFilter`.
package struct WildFixFilter: Sendable {
    /// In seconds. In a longer time between fixes, the receiver may really have gone somewhere and come back.
    private static let longestStep: Double = 10
    /// In metres. A fix may be this much further away than the speed explains, because of its own scatter.
    private static let noise: Double = 8
    /// In seconds. It is the interval of a 20 Hz receiver, and keeps a speed from being divided by zero.
    private static let shortestInterval: Double = 0.05
    /// No more first fixes than this are dropped. An aircraft that states no speed bears none of them out.
    private static let mostFirstFixes: Int = 3

    /// The last sample that was no spike.
    private var last: Sample?
    private var held: Sample?
    /// The speed between the last two such samples. Some receivers state no speed, or too low a one.
    private var observedSpeed: Double = 0
    private var droppedFirstFixes: Int = 0
    private var leaps: LeapFilter = LeapFilter()

    package init() {}

    /// Whether the newest sample is being held.
    package var isHolding: Bool { held != nil }

    /// Returns the samples to act on, in order. `released` is the sample before this one, if it was held and has proved
    /// true. `current` is this one, unless it is held or dropped.
    package mutating func take(_ sample: Sample) -> (released: Sample?, current: Sample?) {
        var released: Sample?
        if let held = held.take() {
            if isWild(held, before: sample) {
                if last == nil { droppedFirstFixes += 1 }
                guard held.link == .followed else { return (nil, judge(sample.linked(by: held.link))) }
            } else {
                released = accept(held)
            }
        }
        return (released, judge(sample))
    }

    /// Call this when no next fix will come soon. Returns the held fix, unless there was no time to travel to it.
    package mutating func release() -> Sample? {
        guard let held = held.take() else { return nil }
        if let last, !Self.isWithinReach(held, of: last) { return nil }
        return accept(held)
    }

    private mutating func judge(_ sample: Sample) -> Sample? {
        if isExpected(sample) { return accept(sample) }
        held = sample
        return nil
    }

    private mutating func accept(_ sample: Sample) -> Sample? {
        if let last { observedSpeed = Self.speed(from: last, to: sample, overAtLeast: Self.shortestInterval) }
        last = sample
        return leaps.take(sample)
    }

    private func isExpected(_ sample: Sample) -> Bool {
        guard let last else { return false }
        // Use the speed of the last accepted fix, because the speed in a wild fix may be wild too.
        let speed = max(last.speed ?? 0, min(observedSpeed, Pace.fastestInAir))
        let seconds = min(sample.seconds(since: last), Self.longestStep)
        return last.metres(to: sample) <= LeapFilter.speedMargin * speed * seconds + Self.noise
    }

    private func isWild(_ held: Sample, before next: Sample) -> Bool {
        if next.link == .rewound || held.link == .rewound { return false }
        if let last { return Self.isSpike(held, between: last, and: next) }
        guard droppedFirstFixes < Self.mostFirstFixes else { return false }
        return held.metres(to: next) > LeapFilter.reach(from: held, to: next) + Stay.radius
    }

    /// Whether `middle` is a wild fix, judged by the fixes on both sides of it.
    private static func isSpike(_ middle: Sample, between before: Sample, and after: Sample) -> Bool {
        if couldTravel(from: before, to: middle), couldTravel(from: middle, to: after) { return false }
        let detour = before.metres(to: middle) + middle.metres(to: after)
        let direct = before.metres(to: after)
        if detour > direct * 2 { return true }
        // After a long gap, the direct distance is long too, and a wild fix adds little to it. Such a fix shows in
        // the next step, which is impossibly fast and far faster than the step before.
        let speedBefore = speed(from: before, to: middle, overAtLeast: 1)
        let speedAfter = speed(from: middle, to: after, overAtLeast: 1)
        return speedAfter > max(Pace.fastestOnLand, 3 * speedBefore) && detour > direct * 1.1
    }

    private static func speed(from start: Sample, to end: Sample, overAtLeast seconds: Double) -> Double {
        start.metres(to: end) / max(end.seconds(since: start), seconds)
    }

    /// Whether the time between two fixes was long enough for a real trip from one to the other.
    private static func couldTravel(from start: Sample, to end: Sample) -> Bool {
        end.seconds(since: start) > longestStep && isWithinReach(end, of: start)
    }

    private static func isWithinReach(_ end: Sample, of start: Sample) -> Bool {
        start.metres(to: end) <= LeapFilter.reach(from: start, to: end)
    }
}

extension Sample {
    /// A dropped fix passes its link on, so that a gap before it is not forgotten.
    fileprivate func linked(by link: Link) -> Sample {
        var sample = self
        if sample.link == .followed { sample.link = link }
        return sample
    }
}
