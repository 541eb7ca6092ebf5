import Foundation
import Geo
import PinfixAccuracy

/// What a receiver states at one instant. Unless a test says otherwise it stands, with an HDOP of 1 in a poor signal.
struct Reading {
    var east = 0.0
    var north = 0.0
    var height: Double? = 400
    var speed: Double? = 0.02
    var course: Double?
    var hdop: Double? = 1
    var satellites: Int? = 8
    var estimate: Double?
    var strength: Double? = 34
    /// How far the receiver's clock is ahead, in seconds.
    var clockOffset = 0.0

    /// A car that drives in circles of 100 m radius at 20 m/s, up and down a 6% slope. It states the truth.
    static func car(at second: Double) -> Reading {
        let angle = second / 5
        return Reading(
            east: 100 * sin(angle), north: 100 * cos(angle), height: 400 + 36 * sin(second / 30), speed: 20,
            course: Degrees(radians: angle + .pi / 2).normalized.value)
    }
}

/// Feeds readings to an estimator.
struct Receiver {
    /// The claim for an HDOP of 1 with no doubt: √(5² + 4²), rounded up.
    static let plain = Metres(6.5)

    var estimator = AccuracyEstimator()
    /// The second of a start's first fix.
    var start: Double?

    /// Returns the claim for each of the seconds.
    @discardableResult
    mutating func claims(at seconds: some Sequence<Double>, _ reading: (Double) -> Reading) -> [AccuracyClaim] {
        seconds.map { claim(for: reading($0), at: $0) }
    }

    mutating func claim(for reading: Reading, at second: Double) -> AccuracyClaim {
        let origin = Coordinate(latitude: 47.14, longitude: 9.52)!
        let place = origin.moved(
            by: Metres(hypot(reading.east, reading.north)),
            towards: Degrees(radians: atan2(reading.east, reading.north))
        )
        // A year ends after 40 s.
        let time = Timestamp(unixMilliseconds: 1_798_761_560_000 + Int64((second + reading.clockOffset) * 1000))
        var fix = Fix(coordinate: place, time: time)
        fix.altitude = reading.height.map(Metres.init)
        fix.metresPerSecond = reading.speed
        fix.course = reading.course.map(Degrees.init(_:))
        fix.hdop = reading.hdop
        fix.satellitesUsed = reading.satellites
        fix.receiverAccuracy = reading.estimate.map(Metres.init)
        let circumstances = AccuracyEstimator.Circumstances(
            uere: Metres(5), sinceStart: start.map { .seconds(second - $0) })
        return estimator.claim(
            for: fix, strength: reading.strength, at: Instant(sinceStart: .seconds(second)), circumstances)
    }

    /// A receiver that has been heard for the minute before second 0, and so has no doubt left from its beginning.
    static func heard(_ reading: (Double) -> Reading = { _ in Reading() }) -> Receiver {
        var receiver = Receiver()
        receiver.claims(at: seconds(-60, -1), reading)
        return receiver
    }
}

func seconds(_ first: Double, _ last: Double, by step: Double = 1) -> [Double] {
    Array(stride(from: first, through: last, by: step))
}

extension AccuracyClaim {
    /// The doubt in metres. It is only as exact as the claim's rounding allows.
    var doubt: Double { (pow(assumed.value, 2) - pow(withoutDoubt.value, 2)).squareRoot() }
}
