/// Everything that a receiver reported about one instant.
public struct Epoch: Hashable, Sendable {
    /// Whether the receiver assumes its height or measures it.
    package enum Dimensions: Hashable, Sendable {
        case two, three
    }

    /// The receiver's clock. Before the first fix it may be wrong by any amount.
    public var time: Timestamp?
    /// The position, if the receiver has a valid one.
    public var fix: Fix?
    /// Satellites with a signal strength above zero in the latest GSV sentences, or nil if none has been sent.
    public var satellitesHeard: Int?
    /// The headings from a compass on the same serial line.
    public var compass: CompassReading = CompassReading()
    /// Why there is no fix, if the reason is something other than a lack of satellites.
    package var refusal: Refusal?
    /// The mean strength of the four strongest satellites in the latest list, in dB-Hz. It is nil if fewer are heard.
    package var signalStrength: Double?
    /// What GSA or UBX says about this epoch's fix, if anything.
    package var dimensions: Dimensions?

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

/// Why no NMEA is arriving. The `Receiver` module knows the details, and writes the message for the user.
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
    /// The epoch has no GGA, GNS, RMC or GLL sentence, and no UBX message with a position.
    case noSentence
    /// The sentences state places far apart, and none has a majority.
    case placesDisagree
    /// One field says that there is a fix, and a more trusted one that there is none.
    case statusesDisagree
    case unknownStatus, noTime
    /// No later epoch has shown that the receiver's clock advances, so the position may be an old one.
    case unconfirmed
    case deadReckoning, manualInput, simulator
    /// A coordinate has both a minus sign and the letter N or E, which contradict each other.
    case minusSign
    case zeroCoordinates, unreadableCoordinates, coordinatesOutOfRange
}

/// A position that the receiver reports as valid, with its other measurements for that instant.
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

    /// The evidence that a fix is weak, for an epoch that does not state how many satellites it used.
    package enum Weakness: Hashable, Sendable {
        /// It is a 2D fix, for which GSA lists one to three satellites, or UBX gives no count.
        case listedInGSA
        /// The latest count, from an earlier epoch, was one to three. `hdop` is from that epoch.
        case countedEarlier(hdop: Double?)
    }

    package enum Rollover: String, Sendable {
        case corrected
    }

    /// Receivers state an HDOP of 99 or more when they have no real value.
    package static var unknownHDOP: Double { 99 }
    /// A fix from three satellites or fewer assumes its height, and may be at least this far off.
    package static var leastErrorIfWeak: Metres { Metres(100) }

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
    /// Set if the receiver's date was behind by one or more GPS week rollovers of 1,024 weeks, and has been corrected.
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

    /// Whether the position rests on only one to three satellites.
    ///
    /// If this epoch does not state a count, the latest earlier count decides.
    public var isWeak: Bool {
        guard let satellitesUsed else { return weakness != nil }
        return (1...3).contains(satellitesUsed)
    }

    /// The radius that holds about two fixes in three: HDOP × `uere`, and at least 100 m for a weak fix.
    ///
    /// It is nil when HDOP is missing, 0, or 99 and over. If a fix is weak because of an earlier epoch's count, it may
    /// use that epoch's HDOP. A fix from u-blox's binary protocol that lacks HDOP uses PDOP, which is never smaller.
    public func accuracy(uere: Metres = Metres(5)) -> Metres? {
        var hdop = hdop
        if hdop == nil, case .countedEarlier(let earlier)? = weakness { hdop = earlier }
        let hasRealHDOP = (0.01..<Self.unknownHDOP).contains(hdop ?? 0)
        if !hasRealHDOP, let pdopHundredths { hdop = Double(pdopHundredths) / 100 }
        guard let hdop, hdop > 0, hdop < Self.unknownHDOP else { return nil }
        return isWeak ? max(uere * hdop, Self.leastErrorIfWeak) : uere * hdop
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
    /// The carrier-to-noise density of the satellite's strongest signal, in dB-Hz. It is 0 if none is heard.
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
