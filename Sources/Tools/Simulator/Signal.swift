import Geo
import Glibc
import NMEA

/// How well a receiver hears the sky some seconds after it was switched on.
struct Reception {
    /// After this time the position has converged, and HDOP is under 2.
    static let coldStartSeconds: Double = 12
    /// After this time the reception no longer improves.
    static let warmSeconds: Double = 60

    /// How many satellites have a signal, and how many of those are used for the fix.
    var heard: Int = 0
    var used: Int = 0
    var hdop: Double = 99.99

    var hasFix: Bool { used >= 3 }

    /// The error of a position that has not converged yet, in metres.
    var unsettledMetres: Double { max(0, hdop - 2) * 4 }

    /// Satellites appear from 1 s, three give a weak fix at 6 s, and HDOP falls through 2 just before 11 s.
    init(after seconds: Double) {
        heard = min(Constellation.count - 1, Int(min(seconds, Self.warmSeconds) * 0.9 + 0.1))
        guard seconds >= 6 else { return }
        used = min(heard, 3 + Int(min(seconds - 6, Self.warmSeconds) * 0.7))
        hdop = 0.9 + 7 * exp((6 - min(seconds, Self.warmSeconds)) * 0.4)
    }
}

/// The GPS satellites over a simulated receiver, in the order in which it finds them.
struct Constellation: Sendable {
    private struct Member {
        var number: Int
        var phase: Double
        var azimuth: Double
    }

    static let count: Int = 11
    private static let perPage: Int = 4
    private static let orbitSeconds: Double = 43_082

    private let members: [Member]

    init(seed: UInt64) {
        var random = SeededRandom(seed: seed)
        var numbers = Array(1...32)
        members = (0..<Self.count).map { _ in
            Member(
                number: numbers.remove(at: Int(random.next() % UInt64(numbers.count))),
                phase: random.number(in: 0...Double.pi), azimuth: random.number(in: 0...360))
        }
    }

    /// The fix type that GSA states: 1 for none, 2 for 2D and 3 for 3D.
    private static func fixType(_ reception: Reception) -> Int {
        guard reception.hasFix else { return 1 }
        return reception.used >= 4 ? 3 : 2
    }

    func writeGSA(_ reception: Reception, to writer: inout SentenceWriter) {
        writer.begin("GPGSA")
        writer.add(letter: "A")
        writer.add(Self.fixType(reception))
        for member in members.prefix(reception.used) { writer.add(member.number, width: 2) }
        writer.skip(12 - reception.used)
        // PDOP, HDOP and VDOP.
        writer.add(min(reception.hdop * 1.8, 99.99), decimals: 2)
        writer.add(reception.hdop, decimals: 2)
        writer.add(min(reception.hdop * 1.5, 99.99), decimals: 2)
        writer.end()
    }

    /// Before its first fix, a receiver lists only the satellites that it hears, and without elevation or azimuth.
    func writeGSV(
        _ reception: Reception, knowsDirections: Bool, seconds: Double, random: inout SeededRandom,
        to writer: inout SentenceWriter
    ) {
        let listed = knowsDirections ? Self.count : reception.heard
        let pages = max(1, (listed + Self.perPage - 1) / Self.perPage)
        let turns = seconds / Self.orbitSeconds
        for page in 0..<pages {
            writer.begin("GPGSV")
            writer.add(pages)
            writer.add(page + 1)
            writer.add(listed, width: 2)
            for index in page * Self.perPage..<min(listed, (page + 1) * Self.perPage) {
                let member = members[index]
                let elevation = 45 - 38 * cos(2 * (member.phase + turns * .pi))
                let strength = 26 + elevation / 4 + random.deviate()
                writer.add(member.number, width: 2)
                writer.add(knowsDirections ? Int(elevation) : nil, width: 2)
                writer.add(knowsDirections ? Int(member.azimuth + turns * 360) % 360 : nil, width: 3)
                writer.add(index < reception.heard ? Int(strength) : nil, width: 2)
            }
            writer.end()
        }
    }
}

/// A receiver's error, which wanders slowly rather than jumping from fix to fix: a Gauss-Markov process.
struct Drift: Sendable {
    private static let correlationSeconds: Double = 30

    private var random: SeededRandom
    /// The share of the error that carries over from one step to the next.
    private let memory: Double
    /// The present error along each axis, in standard deviations.
    private var north: Double = 0
    private var east: Double = 0
    private var up: Double = 0
    /// The direction in which the position is off during a cold start.
    private let approach: Degrees

    init(seed: UInt64, secondsPerStep: Double) {
        random = SeededRandom(seed: seed)
        memory = exp(-secondsPerStep / Self.correlationSeconds)
        approach = Degrees(random.number(in: 0...360))
    }

    mutating func advance() {
        // This weight for the new noise keeps the standard deviation at 1.
        let novelty = (1 - memory * memory).squareRoot()
        north = north * memory + random.deviate() * novelty
        east = east * memory + random.deviate() * novelty
        up = up * memory + random.deviate() * novelty
    }

    /// Adds the error to the true position. Once `unsettledMetres` is 0, about two fixes in three lie within `wander`.
    func displace(_ truth: Coordinate, wander: Metres, unsettledMetres: Double) -> Coordinate {
        // In two dimensions, a circle of 1.5 standard deviations holds 68% of the points.
        let deviation = wander.value / 1.5
        let northward = north * deviation + unsettledMetres * cos(approach.radians)
        let eastward = east * deviation + unsettledMetres * sin(approach.radians)
        return truth.moved(
            by: Metres(hypot(northward, eastward)), towards: Degrees(radians: atan2(eastward, northward)))
    }

    func heightError(wander: Metres) -> Double { up * wander.value }
}
