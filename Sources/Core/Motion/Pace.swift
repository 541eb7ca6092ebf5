import Geo

/// The speeds by which movement is judged, in metres a second.
package enum Pace {
    /// Below this, about one knot, a stated speed and course are the receiver's own noise.
    package static let slowest: Double = 0.5
    /// A slow walk, which the noise of a standing receiver seldom keeps up.
    package static let walking: Double = 0.8
    /// A run. A fix that states this speed is moving even if it states no course.
    package static let running: Double = 3
    /// A bicycle. Neither noise nor the drift after a start keeps this speed up.
    package static let cycling: Double = 5
    /// About 250 km/h. A fix that is reached faster must state its speed to be believed.
    static let fastestOnLand: Double = 70
    /// An airliner with the wind behind it.
    static let fastestInAir: Double = 330
}

/// The speed and course of a fix that is clearly moving. They tell which road is being driven.
package struct Travel: Equatable, Sendable {
    /// One fix is little evidence, so it needs a speed a little over `Pace.walking`.
    private static let leastSpeed: Double = 1

    package let course: Degrees?
    /// In metres a second.
    package let speed: Double

    /// Returns nil unless the fix is clearly moving. A fix with no course must be faster to count.
    package init?(of fix: Fix) {
        let leastSpeed = fix.course == nil ? Pace.running : Self.leastSpeed
        guard let speed = fix.metresPerSecond, speed >= leastSpeed else { return nil }
        course = fix.course
        self.speed = speed
    }

    package var isFasterThanWalking: Bool { speed >= Pace.running }
}
