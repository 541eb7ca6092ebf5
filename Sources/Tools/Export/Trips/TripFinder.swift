import Geo
import PinfixLocation
import PinfixRecords

/// Finds the trips in a journal's records, one step from place to place at a time. docs/export.md gives the rules.
struct TripFinder {
    /// As long as the shortest visit.
    private static let shortestStop: Double = 300
    /// Anything that stays this near to where it began may be a standing receiver's wander.
    private static let shortestTrip: Double = 100
    /// Shorter steps are mostly noise, which would add up in a journal of every epoch.
    private static let shortestStep: Double = 8
    /// Over a longer step the way cannot be told.
    private static let longestStep: Double = 200
    /// How far a box may get between power-on and its first fix.
    private static let longestRunUp: Double = 2000
    private static let slowestPace: Double = 0.3
    /// A long tunnel: up to an hour unseen, at a pace that leaves little room for a stop.
    private static let tunnel: (seconds: Double, pace: Double) = (3600, 8)

    private var last: Trip.End?
    /// Where it stood before `last`. Setting off is noticed only some way from there.
    private var rest: Trip.End?
    /// Whether the receiver may have moved unseen since `last`.
    private var isBlind: Bool = false
    private var isSignificant: Bool = false
    private var isPaused: Bool = false
    private var current: Trip?
    /// A short move that nobody saw, which is the start of a trip if one follows at once.
    private var runUp: Trip?
    /// Held back, since the visit that names its end is written only when that place is left.
    private var ended: Trip?
    private var found: [Trip] = []

    /// Returns the trips that are now complete.
    mutating func take(_ record: Record) -> [Trip] {
        switch record.name {
        case .tracking, .searching:
            isSignificant = record.text("mode") == "significant"
            isBlind = true
        case .lost, .stopped, .error: isBlind = true
        case .visit: take(visit: record)
        default:
            guard record.locatesReceiver, let place = Trip.End(record) else { break }
            step(to: place)
            if record.name != .found { isPaused = record.name == .paused }
        }
        defer { found = [] }
        return found
    }

    /// Returns the remaining trips.
    mutating func finish() -> [Trip] {
        if !isBlind, !isPaused { current?.isUnfinished = true }
        stop()
        return found + (ended.map { [$0] } ?? [])
    }

    private mutating func step(to end: Trip.End) {
        guard let start = last, end.seconds(since: start) >= 0 else {
            // Where the clock has gone back, nothing can be said of the step.
            stop()
            last = end
            rest = nil
            isBlind = false
            return
        }
        let metres = start.metres(to: end)
        let seconds = end.seconds(since: start)
        if metres < Self.shortestStep, !isBlind, seconds < Self.shortestStop { return }
        let isSilence = seconds > Journey.defaultGap.inSeconds && metres > Self.longestStep && !isSignificant
        if isBlind || isSilence {
            jump(from: start, to: end)
        } else if isSignificant || metres > Self.longestStep {
            if metres > start.doubt(with: end) { move(from: start, to: end, moving: nil) } else { stand(until: end) }
        } else if let moving = Self.timeMoving(from: start, to: end) {
            move(from: start, to: end, moving: moving)
        } else {
            stand(until: end)
        }
        last = end
        isBlind = false
    }

    /// How much of a step was spent moving, or nil if it was wander or held a stop.
    private static func timeMoving(from start: Trip.End, to end: Trip.End) -> Double? {
        let metres = start.metres(to: end)
        let seconds = end.seconds(since: start)
        guard metres >= seconds * slowestPace else { return nil }
        guard let first = start.speed, let second = end.speed else { return seconds < shortestStop ? seconds : nil }
        if max(first, second) < slowestPace, metres < start.doubt(with: end) { return nil }
        // A step that took over twice as long as its speeds explain held a wait, as at a red light.
        let driven = metres / max((first + second) / 2, slowestPace)
        let moving = seconds > 2 * driven ? driven : seconds
        return seconds - moving < shortestStop ? moving : nil
    }

    /// A step across a lost signal, a restart, or the time between two searches.
    private mutating func jump(from start: Trip.End, to end: Trip.End) {
        let metres = start.metres(to: end)
        let seconds = end.seconds(since: start)
        let isBrief = seconds < Self.shortestStop && metres >= seconds * Self.slowestPace
        let isTunnel = seconds <= Self.tunnel.seconds && metres >= seconds * Self.tunnel.pace
        if current != nil, !end.isSearchResult, isBrief || isTunnel { return move(from: start, to: end, moving: nil) }
        guard metres > max(Self.shortestTrip, start.doubt(with: end)) else { return stand(until: end) }
        stop()
        rest = nil
        var trip = Trip(from: start)
        trip.extend(from: start, to: end, moving: nil)
        trip.isUnseen = true
        if metres <= Self.longestRunUp, !end.isSearchResult { runUp = trip } else { report(trip) }
    }

    private mutating func move(from start: Trip.End, to end: Trip.End, moving: Double?) {
        if let current, start.seconds(since: current.to) >= Self.shortestStop { stop() }
        if current == nil, var trip = runUp.take() {
            trip.from.time = trip.to.time
            trip.isUnseen = false
            trip.leftEarlier = true
            current = trip
        }
        var origin = rest.take().flatMap { $0.metres(to: start) <= Self.longestStep ? $0 : nil } ?? start
        origin.time = start.time
        current = current ?? Trip(from: origin)
        current?.extend(from: start, to: end, moving: moving)
    }

    private mutating func stand(until end: Trip.End) {
        if let last, rest == nil || end.seconds(since: last) >= 60 { rest = last }
        if let since = (current ?? runUp)?.to, end.seconds(since: since) >= Self.shortestStop { stop() }
    }

    private mutating func take(visit record: Record) {
        guard var place = Trip.End(record), let arrival = record.timestamp("arrival"),
            let departure = record.timestamp("departure")
        else { return }
        place.time = arrival
        if let last, place.seconds(since: last) > 0, isSignificant { step(to: place) }
        if let trip = current, trip.to.time.elapsed(since: departure) > .zero {
            // The next trip has begun: a visit is written only once leaving is certain.
            current?.from.name(after: place)
        } else {
            stop()
        }
        ended?.to.name(after: place)
        place.time = departure
        guard last.map({ place.seconds(since: $0) > 0 }) ?? true else { return }
        last = place
        rest = nil
    }

    private mutating func stop() {
        if let trip = runUp.take() { report(trip) }
        if let trip = current.take(), trip.reach > Self.shortestTrip { report(trip) }
    }

    private mutating func report(_ new: Trip) {
        var trip = new
        if let ended {
            found.append(ended)
            trip.from.name(after: ended.to)
        }
        ended = trip
    }
}
