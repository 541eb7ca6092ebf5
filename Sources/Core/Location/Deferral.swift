import Geo

/// Counts what the journal is holding back, and says when it must be written.
struct Deferral {
    /// Bounds the memory that held records take, whatever the settings.
    static let mostHeld: Int = 1000

    private var heldSince: Instant?
    private var count: Int = 0
    private var travelled: Metres = Metres(0)
    private var lastPlace: Coordinate?
    /// When the newest position that is held came, and the newest that has been written.
    private var newestHeld: Instant?
    private var newestWritten: Instant?

    func deadline(_ settings: LocatorSettings) -> Instant? {
        // After a reload that switches deferral off, what is still held is due at once.
        guard settings.defersWrites else { return heldSince }
        let limit = settings.deferTime > .zero ? heldSince.map { $0 + settings.deferTime } : nil
        // A heartbeat is for whoever reads the file, so that is where it must show.
        guard settings.heartbeat > .zero, let newestHeld else { return limit }
        return Instant.earliest(limit, newestWritten.map { $0 + settings.heartbeat } ?? newestHeld)
    }

    mutating func note(_ action: Locator.Action, at now: Instant, settings: LocatorSettings) {
        guard settings.defersWrites else { return }
        switch action {
        case .report(.position(let position)):
            if let lastPlace { travelled = travelled + lastPlace.distance(to: position.fix.coordinate) }
            lastPlace = position.fix.coordinate
            newestHeld = position.receivedAt
            fallthrough
        case .report(.heading):
            heldSince = heldSince ?? now
            count += 1
        case .report, .flush:
            // Any other record takes the held ones to the disk ahead of it.
            clear()
        }
    }

    /// Whether a limit has been reached. If so, the count starts again.
    mutating func isDue(at now: Instant, settings: LocatorSettings) -> Bool {
        guard count > 0 else { return false }
        let isFarEnough = settings.deferDistance.value > 0 && travelled >= settings.deferDistance
        let isLongEnough = deadline(settings).map { now >= $0 } ?? false
        guard isFarEnough || isLongEnough || count >= Self.mostHeld else { return false }
        clear()
        return true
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
