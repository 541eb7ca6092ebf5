import Geo

/// Admits the fixes that are accurate enough for a track.
///
/// A fix of unknown accuracy is admitted unless there is evidence against it, because some receivers never state HDOP.
struct AccuracyFilter {
    /// Some receivers state HDOP in only some of their epochs.
    /// After a poor accuracy, fixes that state none are refused for this long.
    private static let memory: Duration = .seconds(10)

    private var lastStated: (isGood: Bool, at: Instant)?

    mutating func admits(_ position: Position, settings: LocatorSettings) -> Bool {
        if position.accuracy != nil {
            let isGood = position.isWithin(settings.trackAccuracy) && (settings.tracksWeakFixes || !position.fix.isWeak)
            lastStated = (isGood, position.receivedAt)
            return isGood
        }
        if position.fix.isWeak { return false }
        guard let lastStated else { return true }
        // This receiver has stated real values of HDOP before, so its 99 means "very bad" and not "unknown".
        if (position.fix.hdop ?? 0) >= Fix.unknownHDOP { return false }
        return lastStated.isGood || position.receivedAt - lastStated.at > Self.memory
    }
}

/// Admits a place if it lies far enough from the last one admitted.
struct DistanceFilter {
    private var last: Coordinate?

    /// Lets the next place through, however near it is.
    mutating func admitNext() { last = nil }

    mutating func admits(_ place: Coordinate, movedBy least: Metres) -> Bool {
        if let last, last.distance(to: place) < least { return false }
        last = place
        return true
    }
}
