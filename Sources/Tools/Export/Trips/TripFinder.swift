import Geo
import PinfixLocation

/// Finds the trips in a journal's events, by judging each step from one place to the next.
///
/// docs/export.md states the rules for users.
struct TripFinder {
    /// The halt that ends a trip, unless another is asked for. It is also the length of the shortest visit.
    static let defaultStop: Duration = .seconds(300)
    /// A step of fewer metres is mostly noise, which would add up to a false distance in a journal of every epoch.
    private static let shortestStep: Double = 8
    /// The route of a step of more metres is not known, so it counts as a straight line.
    private static let longestStep: Double = 200
    /// How many metres a vehicle may cover between power-on and its first fix.
    private static let longestRunUp: Double = 2000
    /// Anything slower than this, in m/s, is standing.
    private static let slowestPace: Double = 0.3
    /// A trip goes on through a gap of up to `longestTunnel` seconds if the mean speed across the gap is at least
    /// `tunnelPace` m/s. At that speed there was hardly time for a stop.
    private static let longestTunnel: Double = 3600
    private static let tunnelPace: Double = 8
    /// After a standing step of this many seconds, the step's start is taken as the place of rest.
    private static let shortestRest: Double = 60

    /// The end of the last step.
    private var last: TripPoint?
    /// Where the receiver stood before `last`. A trip starts here, because its first step is recorded some way off.
    private var rest: TripPoint?
    /// Whether there has been a time without fixes since `last`, in which the receiver may have moved.
    private var hasGap: Bool = false
    /// Whether the track is in mode `significant`, whose positions are too far apart to show a route.
    private var isSignificantMode: Bool = false
    private var isPaused: Bool = false
    /// The trip that is under way.
    private var current: Trip?
    /// A short move during a gap. If a trip follows at once, this is its start. Otherwise it is a trip of its own.
    private var runUp: Trip?
    /// The last trip that ended. It is held back, because the visit that names its end is written only on leaving.
    private var ended: Trip?
    /// Trips that are final, and that `take` has yet to return.
    private var completed: [Trip] = []
    private(set) var context: TripContext

    /// In seconds.
    private let shortestStop: Double

    /// A halt that lasts as long as `stop` ends a trip.
    init(context: TripContext, stop: Duration = defaultStop) {
        self.context = context
        shortestStop = stop.inSeconds
    }

    /// Returns the trips that this event has made final. `address` and `regions` are the names of its place.
    mutating func take(_ event: Event, address: String?, regions: [String] = []) -> [Trip] {
        switch event.kind {
        case .tracking(_, let mode): start(in: mode)
        case .searching: start(in: .once)
        case .lost, .stopped, .error: hasGap = true
        case .visit(let place, let stay):
            visit(TripPoint(place, address: address, regions: regions, of: event), during: stay)
        case .found(let place): advance(to: TripPoint(place, address: address, regions: regions, of: event))
        case .paused(let place):
            // Only mode `track` pauses. This tells the mode of a track that started before the events that were read.
            isSignificantMode = false
            context.knowsMode = true
            advance(to: TripPoint(place, address: address, regions: regions, of: event))
            isPaused = true
        case .fix(let place, _, _, _), .position(let place), .resumed(let place), .region(_, _, let place):
            advance(to: TripPoint(place, address: address, regions: regions, of: event))
            isPaused = false
        case .alarm, .heading, .tag, .warning: break
        }
        guard !completed.isEmpty else { return [] }
        defer { completed = [] }
        return completed
    }

    /// Call this at the end of the journal. It returns the remaining trips.
    mutating func finish() -> [Trip] {
        if !hasGap, !isPaused { current?.isUnfinished = true }
        stop()
        if let ended = ended.take() { completed.append(ended) }
        return completed
    }

    private mutating func start(in mode: Mode?) {
        isSignificantMode = mode == .significant
        hasGap = true
        context.knowsMode = true
    }

    private mutating func advance(to point: TripPoint) {
        if let step = last.map({ Step(from: $0, to: point) }), step.seconds >= 0 {
            let isNoise = step.metres < Self.shortestStep && step.seconds < shortestStop
            if isNoise, !hasGap { return }
            judge(step)
            learnContext(from: step)
        } else {
            // This is the first point, or the clock has gone back. Either way there is no step to judge.
            stop()
            rest = nil
        }
        if hasGap { context.knowsLastPoint = true }
        last = point
        hasGap = false
    }

    private mutating func judge(_ step: Step) {
        let isLong = step.metres > Self.longestStep
        let isUnmarkedGap = isLong && step.seconds > Journey.defaultGap.inSeconds && !isSignificantMode
        if hasGap || isUnmarkedGap {
            crossGap(step)
        } else if isLong || isSignificantMode {
            if step.metres > step.wander { move(step, moving: nil) } else { stand(step) }
        } else if let moving = secondsMoving(in: step) {
            move(step, moving: moving)
        } else {
            stand(step)
        }
    }

    /// How many seconds of a step were spent moving. Nil if the step is only wander, or if it contains a stop.
    private func secondsMoving(in step: Step) -> Double? {
        guard step.metres >= step.seconds * Self.slowestPace else { return nil }
        guard let startSpeed = step.start.speed, let endSpeed = step.end.speed else {
            return step.seconds < shortestStop ? step.seconds : nil
        }
        if max(startSpeed, endSpeed) < Self.slowestPace, step.metres < step.wander { return nil }
        // If the step took more than twice as long as its speeds explain, it contains a wait, as at a red light.
        let secondsAtSpeed = step.metres / max((startSpeed + endSpeed) / 2, Self.slowestPace)
        let moving = step.seconds > 2 * secondsAtSpeed ? secondsAtSpeed : step.seconds
        return step.seconds - moving < shortestStop ? moving : nil
    }

    /// Whether a trip that is under way goes on across this gap: a short gap with some movement, or a tunnel.
    private func continuesTrip(across gap: Step) -> Bool {
        guard !gap.end.isSearchResult else { return false }
        let isBrief = gap.seconds < shortestStop && gap.metres >= gap.seconds * Self.slowestPace
        let isTunnel = gap.seconds <= Self.longestTunnel && gap.metres >= gap.seconds * Self.tunnelPace
        return isBrief || isTunnel
    }

    /// Judges a step across a lost signal, a restart, or the time between two searches.
    private mutating func crossGap(_ step: Step) {
        if current != nil, continuesTrip(across: step) { return move(step, moving: nil) }
        guard step.metres > max(Trip.shortest, step.wander) else { return stand(step) }
        stop()
        rest = nil
        var trip = Trip(from: step.start)
        trip.extend(by: step, moving: nil)
        trip.isUnseen = true
        if step.metres <= Self.longestRunUp, !step.end.isSearchResult { runUp = trip } else { end(trip) }
    }

    private mutating func move(_ step: Step, moving: Double?) {
        if let lastMove = current?.to.time, step.start.seconds(since: lastMove) >= shortestStop { stop() }
        if current == nil { current = startTrip(with: step) }
        rest = nil
        current?.extend(by: step, moving: moving)
    }

    private mutating func startTrip(with step: Step) -> Trip {
        if var trip = runUp.take() {
            // When the run-up began is not known, so the trip is dated by its first fix.
            trip.from.time = trip.to.time
            trip.isUnseen = false
            trip.leftEarlier = true
            return trip
        }
        guard var origin = rest, origin.metres(to: step.start) <= Self.longestStep else {
            return Trip(from: step.start)
        }
        origin.time = step.start.time
        return Trip(from: origin)
    }

    private mutating func stand(_ step: Step) {
        if rest == nil || step.seconds >= Self.shortestRest { rest = step.start }
        if let lastMove = (current ?? runUp)?.to.time, step.end.seconds(since: lastMove) >= shortestStop { stop() }
    }

    /// A visit has the mean of a stop's fixes, so it gives the best name for the trips that end and start there.
    private mutating func visit(_ place: TripPoint, during stay: Stay) {
        var arrival = place
        arrival.time = stay.arrival
        var departure = place
        departure.time = stay.departure
        // In mode `significant`, no position may have been written on arriving.
        if isSignificantMode, let last, arrival.seconds(since: last.time) > 0 { advance(to: arrival) }
        if let lastMove = current?.to.time, departure.seconds(since: lastMove) < 0 {
            // A visit is written only when leaving is certain, so the trip away from it may have begun already.
            current?.from.adoptName(of: place)
        } else {
            stop()
        }
        ended?.to.adoptName(of: place)
        if let last, departure.seconds(since: last.time) <= 0 { return }
        last = departure
        rest = nil
    }

    private mutating func stop() {
        if let trip = runUp.take() { end(trip) }
        if let trip = current.take(), trip.isLongEnough { end(trip) }
    }

    private mutating func end(_ new: Trip) {
        var trip = new
        trip.isCertain = context.knowsPreviousTrip
        if let previous = ended {
            completed.append(previous)
            trip.from.adoptName(of: previous.to)
        }
        ended = trip
        if context.knowsOpenTrip { context.knowsPreviousTrip = true }
    }

    /// Notes what the step that was just judged shows about the events that were not read. See `TripContext`.
    private mutating func learnContext(from step: Step) {
        let endsEveryTrip = step.seconds >= shortestStop && current == nil && !continuesTrip(across: step)
        if context.knowsMode, context.knowsLastPoint, endsEveryTrip { context.knowsOpenTrip = true }
        // Noise is skipped, so `last` may be up to `shortestStep` from the newest position, and up to twice that from
        // the `last` of a finder that started earlier. A step of three times that length is one that both finders take.
        if step.metres >= 3 * Self.shortestStep { context.knowsLastPoint = true }
    }
}
