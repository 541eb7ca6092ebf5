import Geo

/// What the LED says.
package enum Indication: Hashable, Sendable {
    case idle
    case searching
    case done(missedAccuracy: Bool)
    case tracking
    case error(code: Code)

    /// The raw value is the number of flashes in a group.
    package enum Code: Int, Sendable, CaseIterable {
        case receiver = 2
        case noSignal = 3
        case journal = 4
        case settings = 5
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
        // The winks come late in the period, so that success shows at once as a steady light.
        case .done(let missedAccuracy):
            Rhythm(period: 5000, pulses: missedAccuracy ? 2 : 1, width: 150, spacing: 400, lead: 4000, restsOn: true)
        case .error(let code):
            Rhythm(period: Int64(code.rawValue) * 400 + 1600, pulses: Int64(code.rawValue), width: 150, spacing: 400)
        }
    }
}

/// A flicker, too quick to be taken for an error code, that says "tagged".
package enum Acknowledgement {
    private static let length: Duration = .milliseconds(900)
    private static let rhythm: Rhythm = Rhythm(period: 100, pulses: 1, width: 50, spacing: 100)

    /// Nil once it is over.
    package static func light(at now: Instant, since start: Instant) -> Light? {
        now - start < length ? rhythm.light(at: now, since: start) : nil
    }
}

package struct Light: Equatable, Sendable {
    package var isOn: Bool
    /// The next change, if there is one.
    package var until: Instant?
}

/// A group of equal pulses in each period. Times are milliseconds.
private struct Rhythm {
    var period: Int64
    var pulses: Int64
    var width: Int64
    var spacing: Int64
    var lead: Int64 = 0
    var restsOn: Bool = false

    func light(at now: Instant, since start: Instant) -> Light {
        let elapsed = max(0, (now - start).wholeMilliseconds)
        let groupStart = elapsed - elapsed % period + lead
        for pulse in 0..<pulses {
            let begins = groupStart + pulse * spacing
            if elapsed < begins { return Light(isOn: restsOn, until: start + .milliseconds(begins)) }
            if elapsed < begins + width { return Light(isOn: !restsOn, until: start + .milliseconds(begins + width)) }
        }
        return Light(isOn: restsOn, until: start + .milliseconds(groupStart + period))
    }
}
