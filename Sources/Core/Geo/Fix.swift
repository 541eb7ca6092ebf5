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
