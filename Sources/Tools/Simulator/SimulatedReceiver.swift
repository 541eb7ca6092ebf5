import Geo
import NMEA

/// A GPS receiver in software. It does no I/O, and the same setup always gives the same bytes.
package struct SimulatedReceiver: Sendable {
    package struct Setup: Sendable {
        package var route: Route
        /// By default a spot in Vaduz.
        package var start: Coordinate = Coordinate(latitude: 47.13927, longitude: 9.5225)!
        package var seed: UInt64 = 1
        /// Epochs a second.
        package var rate: Double = 1
        /// By default 2026-06-01T12:00:00Z.
        package var startTime: Timestamp = Timestamp(unixMilliseconds: 1_780_315_200_000)
        /// Skips the cold start. A cold receiver stands still until its position has converged.
        package var isWarm: Bool = false
        /// About two fixes in three lie within this distance of the true position.
        package var wander: Metres = Metres(0.5)
        package var hasCompass: Bool = false

        package init(route: Route) { self.route = route }
    }

    private static let altitude: Double = 455
    private static let geoidHeight: Double = 48
    private static let magneticVariation: Double = 3.5

    private let setup: Setup
    private let constellation: Constellation
    private var traveller: Traveller
    private var drift: Drift
    private var signalNoise: SeededRandom
    private var writer: SentenceWriter = SentenceWriter()
    private var epochCount: Int = 0
    private var secondOfLatestGSV: Int = -1
    private var knowsTime: Bool
    private var hasHadFix: Bool = false

    package init(_ setup: Setup) {
        self.setup = setup
        var seeds = SeededRandom(seed: setup.seed)
        constellation = Constellation(seed: seeds.next())
        traveller = Traveller(route: setup.route, from: setup.start, seed: seeds.next())
        drift = Drift(seed: seeds.next(), secondsPerStep: 1 / setup.rate)
        signalNoise = SeededRandom(seed: seeds.next())
        knowsTime = setup.isWarm
    }

    /// When the next epoch is due, counted from the first.
    package var elapsed: Duration { .milliseconds(Int64((seconds * 1000).rounded())) }
    /// Where the receiver really is at the next epoch.
    package var truePosition: Coordinate { traveller.position }
    /// Whether a scripted journey has run out of legs.
    package var hasArrived: Bool { traveller.hasArrived }

    private var seconds: Double { Double(epochCount) / setup.rate }

    /// How long the receiver has had to find satellites. With no sky it hears as little as when just switched on.
    private var secondsOfReception: Double {
        guard traveller.hasSky else { return 0 }
        return setup.isWarm ? Reception.warmSeconds : seconds
    }

    /// The sentences of the next epoch: RMC, GGA and GSA, GSV at most once a second, and HDG with a compass.
    package mutating func nextEpoch() -> [UInt8] {
        let reception = Reception(after: secondsOfReception)
        knowsTime = knowsTime || reception.heard >= 3
        hasHadFix = hasHadFix || reception.hasFix
        let time = knowsTime ? setup.startTime.advanced(by: elapsed) : nil
        var position: Coordinate?
        if reception.hasFix {
            position = drift.displace(truePosition, wander: setup.wander, unsettledMetres: reception.unsettledMetres)
        }

        writer.removeAll()
        writeRMC(time: time, position: position)
        writeGGA(time: time, position: position, reception: reception)
        constellation.writeGSA(reception, to: &writer)
        if Int(seconds) != secondOfLatestGSV {
            secondOfLatestGSV = Int(seconds)
            constellation.writeGSV(
                reception, knowsDirections: hasHadFix, seconds: seconds, random: &signalNoise, to: &writer)
        }
        if setup.hasCompass { writeHDG() }

        if setup.isWarm || seconds >= Reception.coldStartSeconds { traveller.advance(seconds: 1 / setup.rate) }
        drift.advance()
        epochCount += 1
        return writer.bytes
    }

    private mutating func writeRMC(time: Timestamp?, position: Coordinate?) {
        let hasFix = position != nil
        writer.begin("GPRMC")
        writer.add(timeOf: time)
        writer.add(letter: hasFix ? "A" : "V")
        writer.add(position)
        writer.add(hasFix ? traveller.metresPerSecond * SentenceWriter.knotsPerMetrePerSecond : nil, decimals: 3)
        writer.add(hasFix && traveller.metresPerSecond > 0 ? tenths(traveller.course.value) : nil, decimals: 1)
        writer.add(dateOf: time)
        writer.skip(2)
        writer.add(letter: hasFix ? "A" : "N")
        writer.end()
    }

    private mutating func writeGGA(time: Timestamp?, position: Coordinate?, reception: Reception) {
        writer.begin("GPGGA")
        writer.add(timeOf: time)
        writer.add(position)
        writer.add(reception.hasFix ? 1 : 0)
        writer.add(reception.used, width: 2)
        writer.add(reception.hdop, decimals: 2)
        writer.add(reception.hasFix ? Self.altitude + drift.heightError(wander: setup.wander) : nil, decimals: 1)
        writer.add(letter: "M")
        writer.add(reception.hasFix ? Self.geoidHeight : nil, decimals: 1)
        writer.add(letter: "M")
        writer.skip(2)
        writer.end()
    }

    private mutating func writeHDG() {
        writer.begin("HCHDG")
        writer.add(tenths(traveller.course.value - Self.magneticVariation), decimals: 1)
        writer.skip(2)
        writer.add(Self.magneticVariation, decimals: 1)
        writer.add(letter: "E")
        writer.end()
    }

    /// Rounds an angle to tenths, and then brings it into the range from 0 up to 360. So 359.96 is sent as 0.0, not
    /// 360.0.
    private func tenths(_ degrees: Double) -> Double { Degrees((degrees * 10).rounded() / 10).normalized.value }
}
