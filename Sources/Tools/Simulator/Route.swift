import Geo

/// How a simulated receiver moves.
package enum Route: Sendable {
    case standing
    /// Straight stretches joined by random turns, at about this speed.
    case roaming(metresPerSecond: Double)
    case straight(course: Degrees, metresPerSecond: Double)
    /// Follows the legs in order, and then stands where the last one ends.
    case journey([Leg])
}

/// A part of a scripted journey.
package enum Leg: Sendable {
    case stay(seconds: Double)
    case travel(to: Coordinate, metresPerSecond: Double)
    /// Stands still, and hears no satellites.
    case loseSky(seconds: Double)
}

/// The ready-made receivers of `pinfix simulate`.
package enum Scenario: String, CaseIterable, Sendable {
    case skyless = "none"
    case standing = "static"
    case walk, bike, drive

    /// The speed, or nil for a receiver that does not move.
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
        guard let course else { return .roaming(metresPerSecond: speed) }
        return .straight(course: course, metresPerSecond: speed)
    }
}

/// Where a simulated receiver truly is as it follows its route.
struct Traveller: Sendable {
    private static let degreesPerSecondInTurns: Double = 15

    private let route: Route
    private var random: SeededRandom
    private(set) var position: Coordinate
    private(set) var course: Degrees
    private(set) var metresPerSecond: Double = 0
    private var legIndex: Int = 0
    private var secondsIntoLeg: Double = 0
    private var secondsToNextTurn: Double = 0
    /// The degrees that are left of the present turn. Positive is to the right.
    private var remainingTurn: Double = 0
    /// The speed on the present stretch, as a multiple of the route's.
    private var pace: Double = 1

    init(route: Route, from start: Coordinate, seed: UInt64) {
        self.route = route
        position = start
        random = SeededRandom(seed: seed)
        course = Degrees(random.number(in: 0...359))
        secondsToNextTurn = random.number(in: 20...90)
        if case .straight(let bearing, _) = route { course = bearing.normalized }
    }

    var hasSky: Bool {
        if case .loseSky = leg { return false }
        return true
    }

    var hasArrived: Bool {
        guard case .journey = route else { return false }
        return leg == nil
    }

    /// The present leg. It is nil after the last one, and on a route that is no journey.
    private var leg: Leg? {
        guard case .journey(let legs) = route, legIndex < legs.count else { return nil }
        return legs[legIndex]
    }

    mutating func advance(seconds: Double) {
        switch route {
        case .standing:
            return
        case .roaming(let speed):
            steer(seconds: seconds)
            move(at: speed * pace, for: seconds)
        case .straight(_, let speed):
            move(at: speed, for: seconds)
        case .journey:
            followLeg(seconds: seconds)
        }
    }

    private mutating func move(at speed: Double, for seconds: Double) {
        metresPerSecond = speed
        position = position.moved(by: Metres(speed * seconds), towards: course)
    }

    private mutating func steer(seconds: Double) {
        secondsToNextTurn -= seconds
        if secondsToNextTurn <= 0 {
            secondsToNextTurn = random.number(in: 20...90)
            remainingTurn = random.number(in: -90...90)
            pace = random.number(in: 0.9...1.1)
        }
        let limit = Self.degreesPerSecondInTurns * seconds
        let turn = min(max(remainingTurn, -limit), limit)
        remainingTurn -= turn
        course = Degrees(course.value + turn).normalized
    }

    private mutating func followLeg(seconds: Double) {
        metresPerSecond = 0
        secondsIntoLeg += seconds
        switch leg {
        case nil:
            return
        case .stay(let length), .loseSky(let length):
            // Allow half a step, because the sum of many steps can fall just short of `length` through rounding.
            if secondsIntoLeg + seconds / 2 < length { return }
        case .travel(let destination, let speed):
            if position.distance(to: destination).value > speed * seconds {
                course = position.bearing(to: destination)
                return move(at: speed, for: seconds)
            }
            position = destination
        }
        legIndex += 1
        secondsIntoLeg = 0
    }
}
