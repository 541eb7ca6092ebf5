import Geo
import PinfixLocation
import PinfixMotion

/// Turns a journal's events into samples for the motion model.
package struct JournalSampler: Equatable, Sendable {
    /// Whether a record has shown the mode. Until then it is taken not to be `significant`.
    package private(set) var knowsMode: Bool = false
    /// Whether there has been a time without fixes since the last sample.
    package private(set) var hasGap: Bool = false
    private var isSignificantMode: Bool = false
    private var last: Sample?

    package init() {}

    /// Takes every event. Returns a sample if the event says where the receiver was.
    package mutating func take(_ event: Event) -> Sample? {
        switch event.kind {
        case .position(let place), .found(let place), .resumed(let place), .region(_, _, let place):
            return take(place.position, at: event.time)
        case .paused(let place):
            // Only mode `track` pauses. This tells the mode of a track that started before the events that were read.
            start(in: .track)
            return take(place.position, at: event.time)
        case .fix(let place, let reason, _, _):
            // `pinfix decode` writes a fix with no reason for every epoch.
            return next(Sample(place.position), at: event.time, link: reason == nil ? nil : .search)
        case .tracking(_, let mode):
            start(in: mode)
            hasGap = true
        case .searching:
            start(in: .once)
            hasGap = true
        case .lost, .stopped: hasGap = true
        case .error: hasGap = hasGap || event.isFailure
        case .visit, .alarm, .heading, .tag, .warning: break
        }
        return nil
    }

    /// Takes a `position` event without the event around it.
    package mutating func take(_ position: Position, at time: Timestamp) -> Sample { next(Sample(position), at: time) }

    /// Mode `significant` may write no position on arriving or leaving, so its visit has to stand for both.
    /// Returns a sample at rest for the visit's place at `time`, if that is later than the last sample.
    package mutating func sample(forVisitTo place: Place, at time: Timestamp) -> Sample? {
        guard isSignificantMode, let last, time.milliseconds(since: last.time) > 0 else { return nil }
        var sample = Sample(place.position)
        sample.speed = 0
        return next(sample, at: time)
    }

    private mutating func start(in mode: Mode?) {
        isSignificantMode = mode == .significant
        knowsMode = true
    }

    private mutating func next(_ unlinked: Sample, at time: Timestamp, link: Sample.Link? = nil) -> Sample {
        var sample = unlinked
        sample.time = time
        if isSignificantMode { sample.link = .glimpsed }
        if hasGap { sample.link = .gap }
        if let link { sample.link = link }
        if let last { sample.setClock(after: last) }
        last = sample
        hasGap = false
        return sample
    }
}
