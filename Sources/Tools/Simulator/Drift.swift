import Geo
import Glibc

/// A receiver's error, which wanders slowly rather than jumping from fix to fix: a Gauss-Markov process.
struct Drift: Sendable {
    private static let correlationSeconds: Double = 30

    private var random: SeededRandom
    private let memory: Double
    /// In standard deviations.
    private var north: Double = 0
    private var east: Double = 0
    private var up: Double = 0
    /// The side from which a cold start's position closes in.
    private let approach: Degrees

    init(seed: UInt64, secondsPerStep: Double) {
        random = SeededRandom(seed: seed)
        memory = exp(-secondsPerStep / Self.correlationSeconds)
        approach = Degrees(random.number(in: 0...360))
    }

    mutating func advance() {
        let novelty = (1 - memory * memory).squareRoot()
        north = north * memory + random.deviate() * novelty
        east = east * memory + random.deviate() * novelty
        up = up * memory + random.deviate() * novelty
    }

    /// About two fixes in three fall within `wander` of the truth, once `unsettledMetres` is 0.
    func displace(_ truth: Coordinate, wander: Metres, unsettledMetres: Double) -> Coordinate {
        let deviation = wander.value / 1.5
        let northward = north * deviation + unsettledMetres * cos(approach.radians)
        let eastward = east * deviation + unsettledMetres * sin(approach.radians)
        return truth.moved(
            by: Metres(hypot(northward, eastward)), towards: Degrees(radians: atan2(eastward, northward)))
    }

    func heightError(wander: Metres) -> Double { up * wander.value }
}
