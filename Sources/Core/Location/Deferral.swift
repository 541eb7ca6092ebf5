import Geo

/// Keeps count of the positions and headings that the journal holds back in memory, and says when to write them.
struct Deferral {
    /// At most this many records are held, whatever the settings. That bounds the memory and the loss in a power cut.
    static let mostHeld: Int = 1000

    private var heldSince: Instant?
    private var count: Int = 0
    private var travelled: Metres = Metres(0)
    private var lastPlace: Coordinate?
    /// When the newest held position was received.
    private var newestHeld: Instant?
    /// When the newest position on the disk was received.
    private var newestWritten: Instant?

    /// Returns when the held records must be written at the latest.
    func deadline(_ settings: LocatorSettings) -> Instant? {
        // If a reload has switched deferral off, any records that are still held are due at once.
        guard settings.defersWrites else { return heldSince }
        var limit: Instant?
        if settings.deferTime > .zero, let heldSince { limit = heldSince + settings.deferTime }
        guard settings.heartbeat > .zero, let newestHeld else { return limit }
        // A heartbeat tells whoever reads the journal that the box is alive. So the newest position on the disk must
        // never be older than the heartbeat, and the first position is written at once.
        let heartbeatDue = newestWritten.map { $0 + settings.heartbeat } ?? newestHeld
        return Instant.earliest(limit, heartbeatDue)
    }

    mutating func note(_ action: Locator.Action, at now: Instant, settings: LocatorSettings) {
        guard settings.defersWrites else { return }
        switch action {
        case .report(.position(let position)):
            if let lastPlace { travelled = travelled + lastPlace.distance(to: position.fix.coordinate) }
            lastPlace = position.fix.coordinate
            newestHeld = position.receivedAt
            hold(at: now)
        case .report(.heading):
            hold(at: now)
        case .report, .flush:
            // Before the journal writes any other record, it writes the held ones.
            clear()
        }
    }

    /// Returns true if the held records must be written now, and from then on counts them as written.
    mutating func isDue(at now: Instant, settings: LocatorSettings) -> Bool {
        guard count > 0 else { return false }
        let isFarEnough = settings.deferDistance.value > 0 && travelled >= settings.deferDistance
        let isLongEnough = deadline(settings).map { now >= $0 } ?? false
        guard isFarEnough || isLongEnough || count >= Self.mostHeld else { return false }
        clear()
        return true
    }

    private mutating func hold(at now: Instant) {
        heldSince = heldSince ?? now
        count += 1
    }

    private mutating func clear() {
        newestWritten = newestHeld.take() ?? newestWritten
        heldSince = nil
        count = 0
        travelled = Metres(0)
    }
}

extension LocatorSettings {
    /// Whether the journal holds `position` and `heading` records until it is told to flush.
    package var defersWrites: Bool { deferDistance.value > 0 || deferTime > .zero }
}
