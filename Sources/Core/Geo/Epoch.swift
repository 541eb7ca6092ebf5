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
