import Geo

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
