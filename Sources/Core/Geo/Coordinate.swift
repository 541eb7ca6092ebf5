import Glibc

/// A point on Earth in WGS 84 degrees. It is always in range.
public struct Coordinate: Hashable, Sendable {
    /// Degrees north of the equator, from -90 to 90.
    public let latitude: Double
    /// Degrees east of Greenwich, from -180 to 180.
    public let longitude: Double

    /// Creates a coordinate, or returns nil if either part is out of range or not a number.
    @inlinable public init?(latitude: Double, longitude: Double) {
        guard abs(latitude) <= 90, abs(longitude) <= 180 else { return nil }
        self.latitude = latitude
        self.longitude = longitude
    }

    package static let earthRadius: Metres = Metres(6_371_009)

    /// The great-circle distance to `other`.
    public func distance(to other: Coordinate) -> Metres {
        let north = sin(Degrees(other.latitude - latitude).radians / 2)
        let east = sin(Degrees(other.longitude - longitude).radians / 2)
        let narrowing = cos(Degrees(latitude).radians) * cos(Degrees(other.latitude).radians)
        let haversine = north * north + narrowing * east * east
        return Self.earthRadius * (2 * asin(min(1, max(0, haversine).squareRoot())))
    }

    /// The direction in which the great circle to `other` sets out.
    package func bearing(to other: Coordinate) -> Degrees {
        let from = Degrees(latitude).radians
        let to = Degrees(other.latitude).radians
        let east = Degrees(other.longitude - longitude).radians
        let north = cos(from) * sin(to) - sin(from) * cos(to) * cos(east)
        return Degrees(radians: atan2(sin(east) * cos(to), north)).normalized
    }

    package func moved(by distance: Metres, towards bearing: Degrees) -> Coordinate {
        let arc = distance.value / Self.earthRadius.value
        let from = Degrees(latitude).radians
        let height = sin(from) * cos(arc) + cos(from) * sin(arc) * cos(bearing.radians)
        let east = atan2(sin(bearing.radians) * sin(arc) * cos(from), cos(arc) - sin(from) * height)
        let wrapped = Degrees(longitude + Degrees(radians: east).value + 180).normalized.value - 180
        return Coordinate(latitude: Degrees(radians: asin(min(1, max(-1, height)))).value, longitude: wrapped) ?? self
    }
}
