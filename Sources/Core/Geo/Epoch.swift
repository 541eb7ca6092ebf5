/// All that a receiver said about one instant.
public struct Epoch: Hashable, Sendable {
    /// The receiver's clock. It means nothing before the first fix.
    public var time: Timestamp?
    /// The position, if the receiver has a valid one.
    public var fix: Fix?
    /// Satellites with a signal strength above zero in the latest GSV sentences, or nil if none has been sent.
    public var satellitesHeard: Int?
    /// What a compass on the same line said.
    public var compass: CompassReading = CompassReading()

    /// Creates an epoch with no compass reading.
    @inlinable public init(time: Timestamp? = nil, fix: Fix? = nil, satellitesHeard: Int? = nil) {
        self.time = time
        self.fix = fix
        self.satellitesHeard = satellitesHeard
    }
}

/// Headings as the receiver states them. Any of them may be missing.
public struct CompassReading: Hashable, Sendable {
    /// From HDT or THS.
    public var trueHeading: Degrees?
    /// From HDM, or from HDG with its deviation applied.
    public var magneticHeading: Degrees?
    /// From HDG or RMC. East is positive: true = magnetic + variation.
    public var variation: Degrees?

    /// Creates a reading that states nothing.
    @inlinable public init() {}
}

/// Why no NMEA is arriving. The receiver's owner knows the details and words the message.
package enum ReceiverTrouble: String, Sendable {
    case noReceiver = "no-receiver"
    case permission, busy
    case noData = "no-data"
    case notNMEA = "not-nmea"
}

/// A position that the receiver vouches for, with what it said about that instant.
public struct Fix: Hashable, Sendable {
    /// Where the receiver is.
    public var coordinate: Coordinate
    /// When it was there, by its own clock.
    public var time: Timestamp
    /// Height above mean sea level.
    public var altitude: Metres?
    /// Horizontal dilution of precision as stated. Some receivers state 0 or 99 when they do not know.
    public var hdop: Double?
    /// Satellites used for the position as stated. Some receivers state 0 on a good fix.
    public var satellitesUsed: Int?
    /// Speed over ground.
    public var metresPerSecond: Double?
    /// Course over ground from true north, as stated even while standing.
    public var course: Degrees?
    /// The receiver's own estimate of its horizontal error, from GST.
    public var receiverAccuracy: Metres?

    /// Creates a fix that states only a place and a time.
    @inlinable public init(coordinate: Coordinate, time: Timestamp) {
        self.coordinate = coordinate
        self.time = time
    }

    /// Whether the position rests on only one to three satellites.
    public var isWeak: Bool { satellitesUsed.map { $0 >= 1 && $0 <= 3 } ?? false }

    /// The radius that holds about two fixes in three: HDOP × `uere`, and at least 100 m for a weak fix.
    ///
    /// It is nil when HDOP is missing, 0, or 99 and over.
    public func accuracy(uere: Metres = Metres(5)) -> Metres? {
        guard let hdop, hdop > 0, hdop < 99 else { return nil }
        return isWeak ? max(uere * hdop, Metres(100)) : uere * hdop
    }
}

/// One satellite in view of the receiver.
package struct Satellite: Hashable, Sendable {
    package enum System: String, Sendable {
        case gps, glonass, galileo, beidou, qzss, navic, sbas, other
    }

    package var system: System
    package var number: Int
    package var elevation: Degrees?
    package var azimuth: Degrees?
    /// Carrier to noise density in dB-Hz, of its strongest signal; 0 when it is not heard.
    package var strength: Int
    package var isUsed: Bool

    package init(system: System, number: Int, elevation: Degrees?, azimuth: Degrees?, strength: Int, isUsed: Bool) {
        self.system = system
        self.number = number
        self.elevation = elevation
        self.azimuth = azimuth
        self.strength = strength
        self.isUsed = isUsed
    }
}
