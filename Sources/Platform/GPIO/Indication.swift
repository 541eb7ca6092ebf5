import Geo

/// A state that the LED shows. Each has its own pattern of blinks.
package enum Indication: Hashable, Sendable {
    case idle
    case searching
    case done(missedAccuracy: Bool)
    case tracking
    /// A watched region has been left, or cannot be watched.
    case alarm
    /// The journal is being copied to a USB stick.
    case copying
    /// The copy is complete, and the stick is unmounted.
    case safeToPull
    /// A map on the card is being indexed.
    case indexing
    case error(code: Code)

    /// The raw value is the number of flashes in a group.
    package enum Code: Int, Sendable, CaseIterable {
        case receiver = 2
        case noSignal = 3
        case journal = 4
        case settings = 5
        case copy = 6
    }

    /// The LED's level at `now` for a pattern that began at `start`, and when that level ends.
    package func light(at now: Instant, since start: Instant) -> Light {
        rhythm?.light(at: now, since: start) ?? Light(isOn: false, until: nil)
    }

    private var rhythm: Rhythm? {
        switch self {
        case .idle: nil
        case .searching: Rhythm(period: 1000, pulses: 1, width: 500, spacing: 1000)
        case .tracking: Rhythm(period: 5000, pulses: 1, width: 100, spacing: 5000)
        // An alarm blinks faster than a search, and without the pauses of an error code.
        case .alarm: Rhythm(period: 250, pulses: 1, width: 125, spacing: 250)
        case .copying: Rhythm(period: 2000, pulses: 10, width: 50, spacing: 100)
        case .safeToPull: Rhythm(period: 4000, pulses: 1, width: 2000, spacing: 4000)
        case .indexing: Rhythm(period: 1000, pulses: 1, width: 100, spacing: 1000, lead: 900, kind: .wink)
        // The winks come late in the period, so that success shows at once as a steady light.
        case .done(let missedAccuracy):
            Rhythm(period: 5000, pulses: missedAccuracy ? 2 : 1, width: 150, spacing: 400, lead: 4000, kind: .wink)
        // The flashes of an error code are followed by a pause of 1.6 s, so that they can be counted.
        case .error(let code):
            Rhythm(period: Int64(code.rawValue) * 400 + 1600, pulses: Int64(code.rawValue), width: 150, spacing: 400)
        }
    }
}

/// The brief flicker that confirms a tag. It is too quick to be mistaken for an error code.
package enum Acknowledgement {
    private static let length: Duration = .milliseconds(900)
    private static let rhythm: Rhythm = Rhythm(period: 100, pulses: 1, width: 50, spacing: 100)

    /// Returns nil once the flicker has ended.
    package static func light(at now: Instant, since start: Instant) -> Light? {
        now - start < length ? rhythm.light(at: now, since: start) : nil
    }
}
