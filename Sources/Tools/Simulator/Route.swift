import Geo

/// How a simulated receiver moves.
package enum Route: Sendable {
    case standing
    /// Straight stretches joined by random turns, at about this speed.
    case roaming(metresPerSecond: Double)
    case straight(course: Degrees, metresPerSecond: Double)
    /// The legs in order; then it stands where they end.
    case journey([Leg])
}

/// A part of a scripted journey.
package enum Leg: Sendable {
    case stay(seconds: Double)
    case travel(to: Coordinate, metresPerSecond: Double)
    /// Stands still and hears nothing.
    case loseSky(seconds: Double)
}

/// The ready-made receivers of `pinfix simulate`.
package enum Scenario: String, CaseIterable, Sendable {
    case skyless = "none"
    case standing = "static"
    case walk, bike, drive

    /// Nil for those that do not move.
    package var metresPerSecond: Double? {
        switch self {
        case .skyless, .standing: nil
        case .walk: 1.4
        case .bike: 5.5
        case .drive: 14
        }
    }

    package func route(course: Degrees? = nil) -> Route {
        guard let speed = metresPerSecond else {
            return self == .skyless ? .journey([.loseSky(seconds: .infinity)]) : .standing
        }
        return course.map { .straight(course: $0, metresPerSecond: speed) } ?? .roaming(metresPerSecond: speed)
    }
}
