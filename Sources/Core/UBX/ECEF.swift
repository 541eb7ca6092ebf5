import Geo
import Glibc

/// A position in metres, or a velocity in metres a second, in Earth-centred, Earth-fixed coordinates.
struct ECEF {
    let x: Double
    let y: Double
    let z: Double

    /// Reads x, y and z, which UBX states in centimetres.
    @inline(__always) init(_ message: Message, at offset: Int) {
        x = Double(message.i32(offset)) / 100
        y = Double(message.i32(offset + 4)) / 100
        z = Double(message.i32(offset + 8)) / 100
    }

    var isZero: Bool { x == 0 && y == 0 && z == 0 }
}

/// The latitude and longitude of a position on the WGS 84 ellipsoid, and the local directions north and east there.
struct Horizon {
    private static var equatorialRadius: Double { 6_378_137 }
    private static var polarRadius: Double { equatorialRadius * (1 - 1 / 298.257_223_563) }

    /// The sine and cosine of the latitude.
    private let north: (sine: Double, cosine: Double)
    /// The sine and cosine of the longitude.
    private let east: (sine: Double, cosine: Double)

    /// Returns nil for a position deep in the Earth or far above it, where no receiver works.
    init?(_ position: ECEF) {
        let a = Self.equatorialRadius
        let b = Self.polarRadius
        let square = position.x * position.x + position.y * position.y
        let radius = (square + position.z * position.z).squareRoot()
        guard radius > 6.3e6, radius < 6.5e6 else { return nil }
        let fromAxis = square.squareRoot()
        east = fromAxis > 0 ? (position.y / fromAxis, position.x / fromAxis) : (0, 1)
        // One step of Bowring's method, which is right to a millimetre at these heights.
        let (sine, cosine) = Self.direction(position.z * a, fromAxis * b)
        let focal = a * a - b * b
        north = Self.direction(
            position.z + focal / b * sine * sine * sine, fromAxis - focal / a * cosine * cosine * cosine)
    }

    init(_ place: Coordinate) {
        north = (sin(Degrees(place.latitude).radians), cos(Degrees(place.latitude).radians))
        east = (sin(Degrees(place.longitude).radians), cos(Degrees(place.longitude).radians))
    }

    var latitude: Double { Degrees(radians: atan2(north.sine, north.cosine)).value }
    var longitude: Double { Degrees(radians: atan2(east.sine, east.cosine)).value }

    /// The speed and course over the ground. The vertical part of the velocity is left out.
    func motion(of velocity: ECEF) -> Motion {
        let eastward = east.cosine * velocity.y - east.sine * velocity.x
        let northward = north.cosine * velocity.z - north.sine * (east.cosine * velocity.x + east.sine * velocity.y)
        let speed = (eastward * eastward + northward * northward).squareRoot()
        let course = speed > 0 ? Degrees(radians: atan2(eastward, northward)).value : nil
        return Motion(metresPerSecond: speed, degrees: course)
    }

    /// The sine and cosine of the angle whose tangent is `rise` / `run`.
    private static func direction(_ rise: Double, _ run: Double) -> (sine: Double, cosine: Double) {
        let length = (rise * rise + run * run).squareRoot()
        return (rise / length, run / length)
    }
}

/// Speed and course over the ground. A negative speed, or a course beyond a full circle, becomes nil.
struct Motion {
    let metresPerSecond: Double?
    let course: Degrees?

    @inline(__always) init(metresPerSecond: Double, degrees: Double?) {
        self.metresPerSecond = metresPerSecond >= 0 ? metresPerSecond : nil
        if let degrees, abs(degrees) <= 360 {
            course = Degrees(degrees < 0 ? degrees + 360 : degrees)
        } else {
            course = nil
        }
    }
}
