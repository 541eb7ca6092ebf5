import Geo
import Glibc

/// How a fix is moving.
package struct Motion: Equatable, Sendable {
    /// In metres a second. A standing receiver's noise seldom reaches the first.
    private static let walking: Double = 1
    private static let running: Double = 3

    let course: Degrees?
    let speed: Double

    /// Nil unless the fix is plainly on the move.
    package init?(of fix: Fix) {
        guard let speed = fix.metresPerSecond, speed >= (fix.course == nil ? Self.running : Self.walking) else {
            return nil
        }
        course = fix.course
        self.speed = speed
    }

    var isFasterThanWalking: Bool { speed >= Self.running }
}

/// The road that a moving fix is on: the one that best explains both its position and its course.
///
/// A cost is a sum of squared errors in standard deviations, and so twice the negative logarithm of a likelihood.
struct RoadMatch {
    /// Half a road's width, and the map's own error, in metres.
    private static let laneError: Double = 3
    /// Of the course against the mapped line, in radians. Bends are mapped as corners, and walkers weave.
    private static let drivingCourseError: Double = 0.25
    private static let walkingCourseError: Double = 0.5
    /// At a greater cost the fix is not on that road. It is 4 deviations, which few real fixes on it reach.
    private static let worstCost: Double = 16
    /// A road that costs so much more than the best is five times less likely, and is ruled out.
    private static let margin: Double = 3.2
    /// No cycleway or footpath is taken faster, in metres a second.
    private static let cyclingSpeed: Double = 7

    let best: Hit
    let runnerUp: String?

    /// Nil if no named road fits.
    init?(_ motion: Motion, at query: QueryPoint, accuracy: Double, in files: [IndexFile]) {
        // The accuracy holds two errors in three, which is 1.5 deviations on each axis.
        let error = hypot(accuracy / 1.5, Self.laneError)
        let reach = min(error * Self.worstCost.squareRoot(), Lookup.drivewayReach)
        var first: (cost: Double, hit: Hit, name: String)?
        var second: (cost: Double, name: String)?
        files.search(.streets, around: query, reach: reach) { hit in
            let cost = Self.cost(of: hit.feature, for: motion, at: query, error: error)
            guard cost <= second?.cost ?? Self.worstCost, let name = hit.feature[.name] else { return reach }
            if cost < first?.cost ?? .infinity {
                if let first, first.name != name { second = (first.cost, first.name) }
                first = (cost, hit, name)
            } else if name != first?.name {
                second = (cost, name)
            }
            return reach
        }
        guard let first else { return nil }
        best = first.hit
        runnerUp = second.flatMap { $0.cost < first.cost + Self.margin ? $0.name : nil }
    }

    private static func cost(of street: Feature, for motion: Motion, at query: QueryPoint, error: Double) -> Double {
        // With no course, every direction fits.
        let heading = motion.course.map { SIMD2(sin($0.radians), cos($0.radians)) } ?? .zero
        let courseError = motion.isFasterThanWalking ? drivingCourseError : walkingCourseError
        var least = Double.infinity
        street.forEachSegment { from, to in
            let start = query.offset(of: from)
            let end = query.offset(of: to)
            guard start != end else { return }
            let turn = atan2(abs(cross(end - start, heading)), abs(((end - start) * heading).sum())) / courseError
            least = min(least, approach(from: start, to: end).squared / (error * error) + turn * turn)
        }
        let isTooFast = street.kind == Street.Kind.path.rawValue && motion.speed > cyclingSpeed
        return least + (isTooFast ? 9 : 0)
    }
}
