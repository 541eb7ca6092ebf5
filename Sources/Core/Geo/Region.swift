/// A named circle whose crossings are reported.
public struct Region: Hashable, Sendable {
    /// The name that events carry.
    public var name: String
    /// The middle of the circle.
    public var centre: Coordinate
    /// The radius of the circle.
    public var radius: Metres

    /// Creates a region.
    public init(name: String, centre: Coordinate, radius: Metres) {
        self.name = name
        self.centre = centre
        self.radius = radius
    }
}
