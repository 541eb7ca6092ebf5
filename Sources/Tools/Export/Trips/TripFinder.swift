import Geo
import PinfixHistory
import PinfixLocation
import PinfixMotion
import PinfixRecords

/// Finds the trips in a journal's events. The rules are those of the motion model, which a live track follows too.
struct TripFinder {
    /// The halt that ends a trip, unless another is asked for.
    static let defaultStop: Duration = Stay.shortest

    private var sampler: JournalSampler = JournalSampler()
    private var wildFixes: WildFixFilter = WildFixFilter()
    /// The names of the last sample that `wildFixes` has held.
    private var held: TripPoint?
    private var builder: TripBuilder
    /// Whether the newest record about the track is a visit, as at the end of a replayed log.
    private var endsInVisit: Bool = false
    /// How many trips have been returned.
    private var returnedCount: Int = 0
    private(set) var context: TripContext

    /// A halt that lasts as long as `stop` ends a trip.
    init(context: TripContext, stop: Duration = defaultStop) {
        self.context = context
        builder = TripBuilder(stop: stop)
    }

    /// Returns the trips that this record has made final. `position` is the record's `barePosition`.
    mutating func take(_ record: Record, position: Position?) -> [Trip] {
        guard let position else {
            guard let event = Event(record, detail: .fixOnly) else { return [] }
            return take(event, address: record.addressText, regions: record.regionNames)
        }
        let point = TripPoint(
            time: record.time, coordinate: position.fix.coordinate, address: record.addressText,
            regions: record.regionNames, isClockUnsynced: record.isClockUnsynced)
        take(sampler.take(position, at: record.time), named: point)
        return takeCompleted()
    }

    /// Returns the trips that this event has made final. `address` and `regions` are the names of its place.
    mutating func take(_ event: Event, address: String?, regions: [String] = []) -> [Trip] {
        func point(_ place: Place, at time: Timestamp) -> TripPoint {
            TripPoint(
                time: time, coordinate: place.position.fix.coordinate, address: address, regions: regions,
                isClockUnsynced: event.isClockUnsynced)
        }
        if let sample = sampler.take(event), let place = event.place {
            take(sample, named: point(place, at: event.time))
        } else if case .visit(let place, let stay) = event.kind {
            builder.take(visit: point(place, at: event.time), during: stay)
            for time in [stay.arrival, stay.departure] {
                if let sample = sampler.sample(forVisitTo: place, at: time) {
                    take(sample, named: point(place, at: time))
                }
            }
            endsInVisit = true
        }
        return takeCompleted()
    }

    /// Call this at the end of the journal. It returns the remaining trips.
    mutating func finish() -> [Trip] {
        if let sample = wildFixes.release(), let held { builder.take(sample, named: held) }
        builder.finish(isCutOff: !sampler.hasGap && !endsInVisit)
        return takeCompleted()
    }

    private mutating func take(_ sample: Sample, named point: TripPoint) {
        let stopsBefore = builder.stopCount
        let (released, current) = wildFixes.take(sample)
        if let released, let held { builder.take(released, named: held) }
        if let current { builder.take(current, named: point) }
        if wildFixes.isHolding { held = point }
        endsInVisit = false
        switch context {
        case .unknown where sampler.knowsMode: context = .knowsMode
        case .knowsMode where builder.stopCount > stopsBefore: context = .knowsStop(earlierTrips: builder.tripCount)
        case .unknown, .knowsMode, .knowsStop, .complete: break
        }
    }

    private mutating func takeCompleted() -> [Trip] {
        var trips = builder.takeCompleted()
        for index in trips.indices {
            trips[index].isCertain = context == .complete
            context.note(trips[index], number: returnedCount)
            returnedCount += 1
        }
        return trips
    }
}
