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
    package static let fastestOnLand: Double = 70
    /// An airliner with the wind behind it.
    package static let fastestInAir: Double = 330
}
