import Geo
import Glibc

/// A place as metres from the Earth's centre, so that distances and means need no trigonometry, and work across the
/// 180th meridian.
package struct Point: Equatable, Sendable {
    /// Up to this many metres, the straight line through the Earth is within a millimetre of the way over its surface.
    private static let longestChord: Double = 10_000

    private var x: Double
    private var y: Double
    private var z: Double

    package init(_ coordinate: Coordinate) {
        let north = Degrees(coordinate.latitude).radians
        let east = Degrees(coordinate.longitude).radians
        let fromAxis = Coordinate.earthRadius.value * cos(north)
        x = fromAxis * cos(east)
        y = fromAxis * sin(east)
        z = Coordinate.earthRadius.value * sin(north)
    }

    package var coordinate: Coordinate { Coordinate(towards: SIMD3(x, y, z)) }

    /// The distance over the Earth's surface.
    package func metres(to other: Point) -> Double {
        let (dx, dy, dz) = (other.x - x, other.y - y, other.z - z)
        let chord = (dx * dx + dy * dy + dz * dz).squareRoot()
        guard chord > Self.longestChord else { return chord }
        let diameter = 2 * Coordinate.earthRadius.value
        return diameter * asin(min(chord / diameter, 1))
    }

    /// Moves by `share` of the way to a point nearby. That is one step of a running mean.
    package mutating func move(towards other: Point, share: Double) {
        x += (other.x - x) * share
        y += (other.y - y) * share
        z += (other.z - z) * share
    }
}
