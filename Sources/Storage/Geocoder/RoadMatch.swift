import Geo
import Glibc
import PinfixAddressIndex
import PinfixMotion

/// The road that a moving fix is on, which is the one that best explains both its position and its course.
///
/// Each road gets the cost (distance / σ of the position)² + (angle / σ of the course)², where σ is a standard
/// deviation. The road's likelihood is proportional to exp(-cost / 2).
struct RoadMatch {
    /// In metres. Half a road's width and OpenStreetMap's own error are added to the σ of the position.
    private static let laneError: Double = 3
    /// The σ of the course against the mapped line, in radians. Bends are mapped as corners, and walkers weave.
    private static let drivingCourseError: Double = 0.25
    private static let walkingCourseError: Double = 0.5
    /// A road with a greater cost is ruled out. The cost is that of 4 σ, which few real fixes on a road reach.
    private static let worstCost: Double = 16
    /// A second road is named if its cost is within this of the best one's. Beyond it, it is five times less likely.
    private static let margin: Double = 3.2
    /// In metres a second. A faster fix is unlikely to be on a cycleway or a footpath.
    private static let cyclingSpeed: Double = 7
    /// The cost that is added to a path for such a fix. It is that of 3 σ.
    private static let tooFastCost: Double = 9

    /// In σ of the position. Few fixes on a road lie further from it, so such a fix may be on an unnamed way beside it.
    private static let roadside: Double = 2

    let best: Hit
    /// Whether the fix is so far to the side that it is only "near" the road.
    let isOnlyNear: Bool
    /// The name of another road that is nearly as likely.
    let runnerUp: String?

    /// Returns nil if no named road fits.
    init?(_ travel: Travel, at query: QueryPoint, accuracy: Double, in files: [IndexFile]) {
        // The accuracy is the radius that holds two fixes in three, which is 1.5 σ.
        let error = hypot(accuracy / 1.5, Self.laneError)
        let reach = min(error * Self.worstCost.squareRoot(), Lookup.drivewayReach)
        // The cheapest piece of road, and the cheapest one with another name.
        var first: (cost: Double, hit: Hit, name: String)?
        var second: (cost: Double, name: String)?
        files.search(.streets, around: query, reach: reach) { hit in
            let cost = Self.cost(of: hit.feature, for: travel, at: query, error: error)
            guard cost <= (second?.cost ?? Self.worstCost), let name = hit.feature[.name] else { return reach }
            if cost < (first?.cost ?? .infinity) {
                if let first, !Name.areSame(first.name, name) { second = (first.cost, first.name) }
                first = (cost, hit, name)
            } else if !Name.areSame(name, first?.name) {
                second = (cost, name)
            }
            return reach
        }
        guard let first else { return nil }
        best = first.hit
        isOnlyNear = best.distance > Self.roadside * error
        if let second, second.cost < first.cost + Self.margin {
            runnerUp = second.name
        } else {
            runnerUp = nil
        }
    }

    /// Returns the least cost of the street's segments. `error` is the σ of the position.
    private static func cost(of street: Feature, for travel: Travel, at query: QueryPoint, error: Double) -> Double {
        // With no course, the heading is a zero vector. That makes every angle 0, so every direction fits.
        let heading = travel.course.map { SIMD2(sin($0.radians), cos($0.radians)) } ?? .zero
        let courseError = travel.isFasterThanWalking ? drivingCourseError : walkingCourseError
        var least = Double.infinity
        street.forEachSegment { from, to in
            let start = query.offset(of: from)
            let end = query.offset(of: to)
            guard start != end else { return }
            // The angle is at most 90°, because a road may be travelled in either direction.
            let angle = atan2(abs(crossProduct(end - start, heading)), abs(dotProduct(end - start, heading)))
            let turn = angle / courseError
            let distanceCost = closestApproach(from: start, to: end).squared / (error * error)
            least = min(least, distanceCost + turn * turn)
        }
        let isTooFast = street.kind == StreetKind.path.rawValue && travel.speed > cyclingSpeed
        return isTooFast ? least + tooFastCost : least
    }
}
