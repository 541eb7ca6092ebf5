import Geo

/// Works out the heading from a compass on the line, or else from the course over ground.
struct Compass {
    /// A compass may send less often than the receiver, so its last reading is used for this long.
    private static let memory: Duration = .seconds(3)

    private var lastReading: (reading: CompassReading, at: Instant)?
    private var variation: Degrees?

    mutating func note(_ reading: CompassReading, at now: Instant) {
        variation = reading.variation ?? variation
        if reading.trueHeading != nil || reading.magneticHeading != nil { lastReading = (reading, now) }
    }

    /// Derives a missing true or magnetic heading from the other one, if the magnetic variation is known.
    ///
    /// `declination` is the user's setting for the variation. The receiver's own value is preferred.
    func heading(course: Degrees?, declination: Degrees?, at now: Instant) -> Heading? {
        var heading = Heading(trueNorth: course, magnetic: nil, source: .course)
        if let (reading, time) = lastReading, now - time <= Self.memory {
            heading = Heading(trueNorth: reading.trueHeading, magnetic: reading.magneticHeading, source: .compass)
        }
        if let east = (variation ?? declination)?.value {
            heading.trueNorth = heading.trueNorth ?? heading.magnetic.map { Degrees($0.value + east) }
            heading.magnetic = heading.magnetic ?? heading.trueNorth.map { Degrees($0.value - east) }
        }
        heading.trueNorth = heading.trueNorth?.normalized
        heading.magnetic = heading.magnetic?.normalized
        return heading.trueNorth == nil && heading.magnetic == nil ? nil : heading
    }
}

/// Admits a heading if it has turned far enough since the last one admitted, or if it comes from another source.
struct HeadingFilter {
    /// In degrees. A turn of exactly the limit must count, even if rounding has made it slightly smaller.
    private static let roundingError: Double = 1e-9

    private var last: Heading?

    mutating func admits(_ heading: Heading, turnedBy least: Degrees) -> Bool {
        if let last, last.source == heading.source, let turn = Self.turn(from: last, to: heading) {
            guard turn.value > 0, turn.value >= least.value - Self.roundingError else { return false }
        }
        last = heading
        return true
    }

    private static func turn(from old: Heading, to new: Heading) -> Degrees? {
        if let from = old.trueNorth, let to = new.trueNorth { return to.separation(from: from) }
        if let from = old.magnetic, let to = new.magnetic { return to.separation(from: from) }
        return nil
    }
}
