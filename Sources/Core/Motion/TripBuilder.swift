import Geo

/// Joins the legs between a `MotionModel`'s halts into trips.
///
/// A trip ends at a halt that lasts as long as `stop`, and counts only if it got `Stay.radius` away from its start.
package struct TripBuilder {
    /// A trip that no stop has ended yet.
    private struct OpenTrip {
        var trip: Trip
        let origin: Point
        /// The last sample at rest before the trip.
        let start: Sample
        /// Where and when the trip's last leg ended. It is nil while a leg is under way.
        var end: (place: Point, arrival: Sample)?
        var hasGotAway: Bool = false
        /// For a trip that left earlier: when the receiver was last seen at its start.
        var lastSeen: Timestamp?

        /// With poor fixes, the trip must also get further than their errors explain.
        mutating func noteReach(to sample: Sample) {
            if hasGotAway { return }
            hasGotAway = origin.metres(to: sample.point) > max(Stay.radius, sample.scatter(with: start))
        }
    }

    /// More visits than this do not pass between a trip's start and its completion, unless `stop` is long.
    private static let mostVisits: Int = 16

    /// Goes up with each sample that shows a stop. No trip is open after such a sample, whatever came before it.
    package private(set) var stopCount: Int = 0

    /// In seconds.
    private let stop: Double
    private var model: MotionModel = MotionModel()
    /// The way since the receiver was last at rest. It becomes part of a trip only if the receiver proves to have left.
    private var leg: Odometer?
    /// The names of the newest sample, and of the newest one at rest.
    private var latest: TripPoint?
    private var rest: TripPoint?
    private var open: OpenTrip?
    /// The last trip that ended. It is held back, because the visit that names its end is written only on leaving.
    private var ended: Trip?
    private var completed: [Trip] = []
    /// The newest visits. Each is written only on leaving, so its two trips are named when they are complete.
    private var visits: [(place: TripPoint, stay: Stay)] = []
    /// How many trips have ended.
    package private(set) var tripCount: Int = 0

    package init(stop: Duration) { self.stop = stop.inSeconds }

    /// Returns the trips that have become final since the last call.
    package mutating func takeCompleted() -> [Trip] {
        if completed.isEmpty { return [] }
        defer { completed = [] }
        return completed
    }

    /// `point` has the time and the names of `sample`.
    package mutating func take(_ sample: Sample, named point: TripPoint) {
        let previous = model.last
        let change = model.take(sample)
        if let wait = change.wait, let latest {
            // The end of a wait has no fix of its own, so it takes the names of the fix before it.
            stand(wait, named: latest)
        }
        if let halt = change.left { leave(halt, by: change.passage, lastSeen: previous, for: sample, named: point) }
        if model.isMoving, open == nil {
            // The journal begins at speed.
            begin(at: sample.point, time: sample, named: point)
            leg = Odometer(from: sample.point, at: sample)
        } else if let previous {
            measure(from: previous, to: sample, passage: change.passage)
        }
        if change.isAtRest, let halt = model.halt {
            stand(halt, named: point)
        } else if model.isMoving {
            open?.noteReach(to: sample)
        }
        latest = point
    }

    /// A visit has the mean of all the stop's fixes, and its exact times. The trips on both sides of it take them over.
    package mutating func take(visit place: TripPoint, during stay: Stay) {
        if visits.count >= Self.mostVisits { visits.removeFirst() }
        visits.append((place, stay))
    }

    /// Call this at the end of the journal. `isCutOff` says that no record shows the track to have ended.
    package mutating func finish(isCutOff: Bool) {
        if model.isMoving, let last = model.last, let latest {
            open?.trip.isUnfinished = isCutOff && !last.statesRest
            stand(model.possibleHalt.flatMap { last.statesRest ? $0 : nil } ?? Halt(at: last), named: latest)
        }
        close()
        if let ended = ended.take() { complete(ended) }
    }

    private mutating func measure(from previous: Sample, to sample: Sample, passage: Passage) {
        switch passage {
        case .direct, .waitedAtStart:
            // A long step that the fixes' own error explains is no stretch of unknown route.
            let longestKnown = sample.link == .followed ? Passage.longestStep : 0
            let metres = previous.metres(to: sample)
            let isLong = metres > longestKnown && metres > sample.scatter(with: previous)
            let isBrief = sample.link == .followed && sample.seconds(since: previous) <= Passage.briefStep
            leg?.add(sample, isStraight: isLong && !isBrief)
        case .straight, .leftEarlier: leg?.add(sample, isStraight: true)
        case .waitedAtEnd(let travel):
            let arrival = sample.resting(after: travel - sample.seconds(since: previous))
            leg?.add(arrival, isStraight: previous.metres(to: sample) > Stay.radius)
        case .unseen, .broken: leg = Odometer(from: sample.point, at: sample)
        }
    }

    /// Ends the leg that is under way, if there is one, and ends the trip once the halt has lasted long enough.
    private mutating func stand(_ halt: Halt, named point: TripPoint) {
        if var open, open.end == nil, var leg {
            leg.end(at: halt.place, arrival: halt.first)
            open.trip.add(leg)
            open.trip.to = point
            open.trip.to.time = halt.first.time
            open.end = (halt.place, halt.first)
            open.noteReach(to: halt.first)
            self.open = open
        }
        rest = point
        leg = Odometer(from: halt.place, at: halt.last)
        guard halt.seconds >= stop else { return }
        close()
        stopCount += 1
    }

    private mutating func leave(
        _ halt: Halt, by passage: Passage, lastSeen: Sample?, for sample: Sample, named point: TripPoint
    ) {
        guard let rest else { return }
        if passage == .broken {
            // After a leap the fixes may come back, so a trip that is under way stays open.
            if sample.link == .rewound || open?.hasGotAway != true { close() }
            return
        }
        if passage == .unseen || !goesOn(from: halt) { close() }
        if let end = open?.end {
            // Only after a leap is this another halt. The way to it counts if the speed before the leap explains it.
            let metres = end.place.metres(to: halt.place)
            let explained = LeapFilter.speedMargin * (end.arrival.speed ?? 0) * halt.first.seconds(since: end.arrival)
            if metres <= explained { open?.trip.addStraight(metres) }
            open?.end = nil
            return
        }
        begin(at: halt.place, time: halt.last, named: rest)
        if passage == .leftEarlier {
            open?.trip.leftEarlier = true
            open?.lastSeen = lastSeen?.time
        } else if passage == .unseen {
            open?.trip.addStraight(rest.coordinate.distance(to: point.coordinate).value)
            open?.trip.to = point
            open?.trip.isUnseen = true
            open?.hasGotAway = true
            close()
            stopCount += 1
        }
    }

    /// Whether the open trip goes on when the receiver leaves this halt.
    private func goesOn(from halt: Halt) -> Bool {
        guard let open, let end = open.end else { return false }
        guard halt.last.seconds(since: end.arrival) < stop else { return false }
        // Moves that have stayed near their start for as long as a stop lasts are not the beginning of this trip.
        return open.hasGotAway || halt.last.seconds(since: open.start) < max(stop, Stay.shortest.inSeconds)
    }

    private mutating func begin(at place: Point, time start: Sample, named point: TripPoint) {
        var trip = Trip(from: point)
        trip.from.time = start.time
        open = OpenTrip(trip: trip, origin: place, start: start)
    }

    private mutating func close() {
        guard let open = open.take(), open.hasGotAway else { return }
        var trip = open.trip
        if let lastSeen = open.lastSeen, trip.secondsMoving == nil {
            // No movement was seen after the first fix, so the move may have been made at any time.
            trip.from.time = lastSeen
            trip.leftEarlier = false
            trip.isUnseen = true
        }
        let previous = ended
        ended = trip
        tripCount += 1
        guard let previous else { return }
        let named = complete(previous)
        ended?.from.adoptName(of: named.to)
    }

    @discardableResult private mutating func complete(_ unnamed: Trip) -> Trip {
        var trip = unnamed
        for visit in visits { trip.adopt(visit: visit.place, during: visit.stay) }
        completed.append(trip)
        return trip
    }
}
