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
    /// Why there is no fix, when the sky is not the reason.
    package var refusal: Refusal?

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
    /// NMEA arrives, but its time does not advance as it should.
    case frozen
}

/// Why an epoch has no fix although the receiver has not said that it lacks one.
package enum Refusal: Hashable, Sendable {
    /// No GGA, GNS, RMC or GLL came, nor a UBX message with a position.
    case noSentence
    /// The sentences state places far apart, and none has a majority.
    case placesDisagree
    /// One field says that there is a fix, and a more trusted one that there is none.
    case statusesDisagree
    case unknownStatus, noTime
    /// No later epoch has shown that the receiver's clock runs.
    case unconfirmed
    case deadReckoning, manualInput, simulator
    /// A minus sign beside N or E.
    case minusSign
    case zeroCoordinates, unreadableCoordinates, coordinatesOutOfRange
}

/// A position that the receiver vouches for, with what it said about that instant.
public struct Fix: Hashable, Sendable {
    /// The corrections that went into a fix. Later versions may add more.
    public struct Quality: Hashable, Sendable, CustomStringConvertible {
        /// The word that the journal has for it, such as `rtk-fixed`.
        public let description: String

        /// Corrected by SBAS or a reference station.
        public static let differential: Quality = Quality(description: Correction.differential.rawValue)
        /// Real-time kinematic, with the carrier's cycles not yet resolved.
        public static let rtkFloat: Quality = Quality(description: Correction.rtkFloat.rawValue)
        /// Real-time kinematic, with the carrier's cycles resolved.
        public static let rtkFixed: Quality = Quality(description: Correction.rtkFixed.rawValue)
    }

    /// A `Quality` in one byte, which the decoder can set without allocating.
    package enum Correction: String, Sendable {
        case differential
        case rtkFloat = "rtk-float"
        case rtkFixed = "rtk-fixed"
    }

    /// What shows a fix to be weak when its own epoch does not count the satellites.
    package enum Weakness: Hashable, Sendable {
        /// A 2D fix, with one to three satellites in GSA or with no count in UBX.
        case listedInGSA
        case countedEarlier(hdop: Double?)
    }

    package enum Rollover: String, Sendable {
        case corrected
    }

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
    /// The receiver's own estimate of its horizontal error, from GST or UBX.
    public var receiverAccuracy: Metres?
    package var correction: Correction?
    /// Set when UBX says that UTC is not resolved, or the leap seconds are assumed. The time may be seconds off.
    package var isTimeUncertain: Bool = false
    /// Position dilution of precision in hundredths, as UBX states it. HDOP is never greater.
    package var pdopHundredths: UInt16?
    package var weakness: Weakness?
    /// Set when the stated date was whole GPS week rollovers behind.
    package var rollover: Rollover?
    /// Height above the ellipsoid minus height above mean sea level.
    package var geoidSeparation: Metres?

    /// Creates a fix that states only a place and a time.
    @inlinable public init(coordinate: Coordinate, time: Timestamp) {
        self.coordinate = coordinate
        self.time = time
    }

    /// The corrections that the receiver applied, or nil for a plain fix.
    public var quality: Quality? { correction.map { Quality(description: $0.rawValue) } }

    /// Whether the position rests on only one to three satellites. With no count of its own, the latest one holds.
    public var isWeak: Bool { satellitesUsed.map { $0 >= 1 && $0 <= 3 } ?? (weakness != nil) }

    /// The radius that holds about two fixes in three: HDOP × `uere`, and at least 100 m for a weak fix.
    ///
    /// It is nil when HDOP is missing, 0, or 99 and over. A fix that is weak by an earlier count may use its HDOP too.
    /// A fix from u-blox's binary protocol that lacks HDOP uses PDOP, which errs on the large side.
    public func accuracy(uere: Metres = Metres(5)) -> Metres? {
        var hdop = hdop
        if hdop == nil, case .countedEarlier(let earlier)? = weakness { hdop = earlier }
        if let pdopHundredths, !(0.01..<99).contains(hdop ?? 0) { hdop = Double(pdopHundredths) / 100 }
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
