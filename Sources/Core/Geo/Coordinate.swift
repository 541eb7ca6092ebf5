import Glibc

/// A length.
public struct Metres: Hashable, Comparable, Sendable {
    /// The length in metres.
    public var value: Double

    /// Creates a length of `value` metres.
    @inlinable public init(_ value: Double) { self.value = value }

    /// Whether `left` is the shorter length.
    @inlinable public static func < (left: Metres, right: Metres) -> Bool { left.value < right.value }

    package static func + (left: Metres, right: Metres) -> Metres { Metres(left.value + right.value) }
    package static func - (left: Metres, right: Metres) -> Metres { Metres(left.value - right.value) }
    package static func * (length: Metres, factor: Double) -> Metres { Metres(length.value * factor) }
}

/// An angle. Directions run clockwise from north.
public struct Degrees: Hashable, Sendable {
    /// The angle in degrees.
    public var value: Double

    /// Creates an angle of `value` degrees.
    @inlinable public init(_ value: Double) { self.value = value }

    package init(radians: Double) { value = radians * 180 / .pi }

    package var radians: Double { value * .pi / 180 }

    /// The same direction, from 0 up to but not including 360.
    package var normalized: Degrees {
        let turned = value - (value / 360).rounded(.down) * 360
        // A tiny negative angle is rounded to exactly 360.
        return Degrees(turned < 360 ? turned : 0)
    }

    /// The same angle in degrees, from -180 up to but not including 180.
    package var asLongitude: Double { Degrees(value + 180).normalized.value - 180 }

    /// The nearest of the eight points of the compass, such as "SW".
    package var compassPoint: String {
        let points = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"]
        let eighthsOfTurn = Int((normalized.value / 45).rounded())
        return points[eighthsOfTurn % points.count]
    }

    /// The smaller angle between two directions, from 0 to 180.
    package func separation(from other: Degrees) -> Degrees {
        let difference = Degrees(value - other.value).normalized.value
        return Degrees(min(difference, 360 - difference))
    }
}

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

    /// The mean radius. Distances are measured on a sphere, which is within 0.5% of the true ellipsoid.
    package static let earthRadius: Metres = Metres(6_371_009)

    /// The great-circle distance to `other`.
    public func distance(to other: Coordinate) -> Metres {
        // The haversine formula: sin²(arc / 2) = sin²(Δlat / 2) + cos(lat₁) × cos(lat₂) × sin²(Δlon / 2).
        let north = sin(Degrees(other.latitude - latitude).radians / 2)
        let east = sin(Degrees(other.longitude - longitude).radians / 2)
        let cosines = cos(Degrees(latitude).radians) * cos(Degrees(other.latitude).radians)
        let haversine = north * north + cosines * east * east
        return Self.earthRadius * (2 * asin(min(1, max(0, haversine).squareRoot())))
    }

    /// The point's direction from the centre of the Earth. The z axis points north, and the x axis to 0° N, 0° E.
    package var unitVector: SIMD3<Double> {
        let north = Degrees(latitude).radians
        let east = Degrees(longitude).radians
        return SIMD3(cos(north) * cos(east), cos(north) * sin(east), sin(north))
    }

    /// The inverse of `unitVector`. The vector may have any length.
    package init(towards vector: SIMD3<Double>) {
        let north = Degrees(radians: atan2(vector.z, hypot(vector.x, vector.y)))
        let east = Degrees(radians: atan2(vector.y, vector.x))
        // Rounding could put either one just out of range.
        latitude = min(max(north.value, -90), 90)
        longitude = min(max(east.value, -180), 180)
    }

    /// The direction in which the great circle to `other` sets out.
    package func bearing(to other: Coordinate) -> Degrees {
        let from = Degrees(latitude).radians
        let to = Degrees(other.latitude).radians
        let east = Degrees(other.longitude - longitude).radians
        let north = cos(from) * sin(to) - sin(from) * cos(to) * cos(east)
        return Degrees(radians: atan2(sin(east) * cos(to), north)).normalized
    }

    /// Returns the point that is reached by following a great circle that sets out on `bearing`.
    package func moved(by distance: Metres, towards bearing: Degrees) -> Coordinate {
        let arc = distance.value / Self.earthRadius.value
        let from = Degrees(latitude).radians
        let sineOfLatitude = sin(from) * cos(arc) + cos(from) * sin(arc) * cos(bearing.radians)
        let east = atan2(sin(bearing.radians) * sin(arc) * cos(from), cos(arc) - sin(from) * sineOfLatitude)
        let newLatitude = Degrees(radians: asin(min(1, max(-1, sineOfLatitude)))).value
        let newLongitude = Degrees(longitude + Degrees(radians: east).value).asLongitude
        return Coordinate(latitude: newLatitude, longitude: newLongitude) ?? self
    }
}

/// A named circle whose crossings are reported.
public struct Region: Hashable, Sendable {
    /// The name that events carry.
    public var name: String
    /// The middle of the circle.
    public var centre: Coordinate
    /// The radius of the circle.
    public var radius: Metres
    /// Whether the region has an anchor watch, which raises an alarm when the receiver leaves it.
    package var isWatched: Bool = false

    /// Creates a region.
    public init(name: String, centre: Coordinate, radius: Metres) {
        self.name = name
        self.centre = centre
        self.radius = radius
    }
}
