import Geo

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
