import Geo

/// A stay that has ended.
struct Visit {
    /// The mean place of the stay, with the time at which its end was noticed.
    var place: Position
    var stay: Stay
}

/// Finds stays of five minutes or more. A stay runs from the first to the last moment at rest in one place.
struct VisitDetector {
    private struct OpenStay {
        /// The first and the latest sample at rest.
        let first: Sample
        var last: Sample
        var mean: MeanPlace
        /// When the current run of samples outside the stay's radius began.
        var awaySince: Instant?
    }

    private static let shortestVisit: Duration = .seconds(300)
    /// A stay's radius is this much more than the wander of the fixes, so that a few steps do not end it.
    private static let roomToMove: Metres = Metres(15)
    /// A shorter time outside the radius is taken to be a reflection, and does not end the stay.
    private static let shortestAbsence: Duration = .seconds(30)
    /// A single fix further away than this many radii ends the stay at once.
    private static let radiiBeyondDoubt: Double = 4
    /// If two fixes in the same place are this far apart in time, the receiver has stayed there under a roof.
    private static let shortestSilence: Duration = .seconds(60)
    /// For a receiver that states no speed, the speed is measured over this time.
    private static let speedWindow: Duration = .seconds(10)
    /// If the receiver's clock and the monotonic one differ by more seconds over a stay, the receiver's was changed.
    private static let clockTolerance: Double = 2

    private var stay: OpenStay?
    private var previous: Sample?
    /// The sample from which the speed is being measured.
    private var windowStart: Sample?

    /// Returns a visit if this sample ends one.
    mutating func take(_ sample: Sample) -> Visit? {
        let radius = sample.position.wander + Self.roomToMove
        let before = previous
        previous = sample
        var visit: Visit?
        if let current = stay {
            let away = current.mean.place.distance(to: sample.place)
            if away > radius {
                let since = current.awaySince ?? sample.at
                stay?.awaySince = since
                let hasLeft = away > radius * Self.radiiBeyondDoubt || sample.at - since >= Self.shortestAbsence
                guard hasLeft else { return nil }
                visit = finish()
            } else {
                stay?.awaySince = nil
            }
        }
        if let before, sample.at - before.at >= Self.shortestSilence, before.place.distance(to: sample.place) <= radius
        {
            rest(from: before, to: sample)
        } else if let start = startOfRest(endingAt: sample) {
            rest(from: start, to: sample)
        }
        return visit
    }

    /// Ends the stay in progress. Returns it as a visit if it was long enough.
    mutating func finish() -> Visit? {
        guard let stay = stay.take() else { return nil }
        let duration = stay.last.at - stay.first.at
        guard duration >= Self.shortestVisit else { return nil }
        var place = stay.last.position
        place.fix.coordinate = stay.mean.place
        place.fix.time = (previous ?? stay.last).position.fix.time
        place.fix.metresPerSecond = nil
        place.fix.course = nil
        place.heading = nil

        let departure = stay.last.position.fix.time
        var arrival = stay.first.position.fix.time
        // If the receiver's clock was changed during the stay, give the arrival by the new clock too.
        let arrivalByNewClock = departure.advanced(by: .zero - duration)
        if abs(arrival.elapsed(since: arrivalByNewClock).inSeconds) > Self.clockTolerance {
            arrival = arrivalByNewClock
        }
        return Visit(place: place, stay: Stay(arrival: arrival, departure: departure, duration: duration))
    }

    /// If the receiver is at rest, returns the sample since which that is known.
    private mutating func startOfRest(endingAt sample: Sample) -> Sample? {
        if let speed = sample.position.fix.metresPerSecond { return speed < Position.slowestMovement ? sample : nil }
        let start = windowStart ?? sample
        guard sample.at - start.at >= Self.speedWindow else {
            windowStart = start
            return nil
        }
        windowStart = sample
        let limit = Metres(Position.slowestMovement * Self.speedWindow.inSeconds)
        return start.place.distance(to: sample.place) < limit ? start : nil
    }

    /// Begins a stay at `start` if there is none, and extends it to `end`.
    private mutating func rest(from start: Sample, to end: Sample) {
        if stay == nil { stay = OpenStay(first: start, last: end, mean: MeanPlace(start.place)) }
        stay?.last = end
        stay?.mean.add(end.place)
    }
}
