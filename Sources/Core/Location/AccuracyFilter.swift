import Geo

/// Picks the fixes that are good enough to track by, from receivers that state their accuracy and those that do not.
struct AccuracyFilter {
    /// Some receivers state HDOP in only some of their epochs.
    private static let memory: Duration = .seconds(10)

    private var lastStated: (isGood: Bool, at: Instant)?

    mutating func admits(_ position: Position, within limit: Metres) -> Bool {
        if position.accuracy != nil {
            lastStated = (position.isWithin(limit), position.receivedAt)
            return position.isWithin(limit)
        }
        if position.fix.isWeak { return false }
        guard let lastStated else { return true }
        // From a receiver that can state a real HDOP, 99 means "very bad" and not "no idea".
        if (position.fix.hdop ?? 0) >= 99 { return false }
        return lastStated.isGood || position.receivedAt - lastStated.at > Self.memory
    }
}
