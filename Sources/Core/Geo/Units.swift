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
        return Degrees(turned < 360 ? turned : 0)
    }

    /// The smaller angle between two directions, from 0 to 180.
    package func separation(from other: Degrees) -> Degrees {
        let difference = Degrees(value - other.value).normalized.value
        return Degrees(min(difference, 360 - difference))
    }
}
