import Geo

extension Activity {
    /// How long it must stand before it counts as still. A car waits longer in traffic than a walker at a kerb.
    var pauseAfter: Duration {
        switch self {
        case .walking: .seconds(120)
        case .other, .cycling: .seconds(180)
        case .driving: .seconds(300)
        }
    }

    /// How long the port stays closed between looks while paused: too short to get far.
    var nap: Duration {
        switch self {
        case .walking: .seconds(15)
        case .cycling: .seconds(8)
        case .other, .driving: .seconds(5)
        }
    }
}

/// Tells standing, with all its wander, from real movement.
struct Stillness {
    private static let walkingPace: Double = 0.8
    private static let shortestTrip: Metres = Metres(10)
    /// Signs of movement must last this long, unless they are beyond doubt.
    private static let proof: Duration = .seconds(3)

    private(set) var isStill: Bool = false
    /// Whether the last sample showed no sign of movement at all.
    private(set) var isCalm: Bool = false
    private var stand: (first: Sample, mean: MeanPlace)?
    private var stirringSince: Instant?

    mutating func take(_ sample: Sample, stillAfter wait: Duration) {
        guard let (first, mean) = stand else { return restart(at: sample) }
        // The mean would trail along behind a slow mover, so it is trusted only once the receiver is still.
        let away = (isStill ? mean.place : first.place).distance(to: sample.place)
        let wander = sample.position.wander
        let hasSpeed = (sample.position.fix.metresPerSecond ?? 0) >= Self.walkingPace
        let isStirring = away > wander || hasSpeed && away > max(Self.shortestTrip, sample.position.assumedAccuracy)
        isCalm = !hasSpeed && away < wander * 0.5
        stirringSince = isStirring ? stirringSince ?? sample.at : nil
        if let stirringSince {
            if away > wander * 2 || sample.at - stirringSince >= Self.proof { restart(at: sample) }
            return
        }
        stand?.mean.add(sample.place)
        if !hasSpeed, sample.at - first.at >= wait { isStill = true }
    }

    private mutating func restart(at sample: Sample) {
        self = Stillness()
        stand = (sample, MeanPlace(sample.place))
    }
}

/// A stay that has ended.
struct Visit {
    /// The mean place of the stay, with the time at which its end was noticed.
    var place: Position
    var stay: Stay
}

/// Finds stays of five minutes or more. A stay runs from the first to the last moment at rest in one place.
struct VisitDetector {
    private struct Rest {
        let first: Sample
        var last: Sample
        var mean: MeanPlace
        var awaySince: Instant?
    }

    private static let shortestVisit: Duration = .seconds(300)
    /// A shorter trip just beyond the edge is taken for a reflection, and does not split the stay.
    private static let shortestAbsence: Duration = .seconds(30)
    /// Two fixes in one place with such a silence between them mean a stay under a roof.
    private static let shortestSilence: Duration = .seconds(60)
    /// The time over which speed is measured for receivers that state none.
    private static let stride: Duration = .seconds(10)

    private var stay: Rest?
    private var previous: Sample?
    private var strideStart: Sample?

    mutating func take(_ sample: Sample) -> Visit? {
        let reach = sample.position.wander + Metres(15)
        let before = previous
        previous = sample
        var visit: Visit?
        if let current = stay {
            let away = current.mean.place.distance(to: sample.place)
            stay?.awaySince = away > reach ? current.awaySince ?? sample.at : nil
            if let since = stay?.awaySince {
                guard away > reach * 4 || sample.at - since >= Self.shortestAbsence else { return nil }
                visit = finish()
            }
        }
        if let before, sample.at - before.at >= Self.shortestSilence, before.place.distance(to: sample.place) <= reach {
            rest(from: before, to: sample)
        } else if let start = startOfRest(endingAt: sample) {
            rest(from: start, to: sample)
        }
        return visit
    }

    /// Ends the stay in progress.
    mutating func finish() -> Visit? {
        defer { stay = nil }
        guard let stay, stay.last.at - stay.first.at >= Self.shortestVisit else { return nil }
        var place = stay.last.position
        place.fix.coordinate = stay.mean.place
        place.fix.time = (previous ?? stay.last).position.fix.time
        place.fix.metresPerSecond = nil
        place.fix.course = nil
        place.heading = nil
        let duration = stay.last.at - stay.first.at
        let departure = stay.last.position.fix.time
        let stated = stay.first.position.fix.time
        // If the receiver's clock was changed during the stay, both ends are given by the new one.
        let reckoned = departure.advanced(by: .zero - duration)
        let arrival = abs(stated.elapsed(since: reckoned).inSeconds) <= 2 ? stated : reckoned
        return Visit(place: place, stay: Stay(arrival: arrival, departure: departure, duration: duration))
    }

    private mutating func startOfRest(endingAt sample: Sample) -> Sample? {
        if let speed = sample.position.fix.metresPerSecond { return speed < Position.slowestMovement ? sample : nil }
        let start = strideStart ?? sample
        let isComplete = sample.at - start.at >= Self.stride
        strideStart = isComplete ? sample : start
        let limit = Metres(Position.slowestMovement * Self.stride.inSeconds)
        return isComplete && start.place.distance(to: sample.place) < limit ? start : nil
    }

    private mutating func rest(from start: Sample, to end: Sample) {
        if stay == nil { stay = Rest(first: start, last: end, mean: MeanPlace(start.place)) }
        stay?.last = end
        stay?.mean.add(end.place)
    }
}
