import Geo

/// Whether the LED is lit at some instant, and for how long that stays so.
package struct Light: Equatable, Sendable {
    package var isOn: Bool
    /// When the LED next changes. It is nil if it never does.
    package var until: Instant?
}

/// A pattern that repeats one group of equal pulses. All times are in milliseconds.
struct Rhythm {
    enum Pulse {
        /// The LED is dark, and lights for each pulse.
        case flash
        /// The LED is lit, and goes dark for each pulse.
        case wink
    }

    var period: Int64
    /// The number of pulses in a period.
    var pulses: Int64
    /// The length of one pulse.
    var width: Int64
    /// The time from the start of one pulse to the start of the next.
    var spacing: Int64
    /// The time from the start of the period to its first pulse.
    var lead: Int64 = 0
    var kind: Pulse = .flash

    func light(at now: Instant, since start: Instant) -> Light {
        func light(inPulse: Bool, until end: Int64) -> Light {
            Light(isOn: inPulse == (kind == .flash), until: start + .milliseconds(end))
        }
        let elapsed = max(0, (now - start).wholeMilliseconds)
        let groupStart = elapsed - elapsed % period + lead
        for pulse in 0..<pulses {
            let pulseStart = groupStart + pulse * spacing
            if elapsed < pulseStart { return light(inPulse: false, until: pulseStart) }
            if elapsed < pulseStart + width { return light(inPulse: true, until: pulseStart + width) }
        }
        return light(inPulse: false, until: groupStart + period)
    }
}
