import Geo
import PinfixLocation
import PinfixMotion

/// The state that a sequence of events adds up to. The service restores it from the journal when it starts.
///
/// The journal is the only place where this state is stored, so nothing can disagree with it after a power cut.
package struct History: Equatable, Sendable {
    /// The newest event that says where the receiver was. A tag or a visit does not, since it names an earlier place.
    package private(set) var lastPosition: Event?
    /// Whether a track was running at the newest event.
    package private(set) var wasTracking: Bool = false
    /// The alarms that were raised and not cleared, oldest first. A silenced alarm is still among them.
    package private(set) var alarms: [Alarm] = []
    /// Whether a search failed or a track lost its signal after `lastPosition`, so that the box may have moved unseen.
    package private(set) var hasFailedSinceLastPosition: Bool = false
    /// The highest number of a fix that the button asked for, or 0 if there is none.
    package var lastFixNumber: Int = 0

    /// Whether the track's receiver stood or moved at its last position, and the stay that has had no visit yet.
    package private(set) var motion: StayFinder = StayFinder()
    private var sampler: JournalSampler = JournalSampler()

    package init() {}

    /// `events` are in the order in which they happened.
    package init(_ events: some Sequence<Event>) {
        for event in events { add(event) }
    }

    /// Adds an event that happened after all those that were added before.
    package mutating func add(_ event: Event) {
        if let isTracking = event.name.showsTracking { wasTracking = isTracking }
        if event.name.endsAlarms { alarms = [] }
        if event.place != nil {
            lastPosition = event
            hasFailedSinceLastPosition = false
        }
        lastFixNumber = max(lastFixNumber, event.fixNumber ?? 0)
        if event.name.endsStay {
            motion = StayFinder()
            sampler = JournalSampler()
        } else if let sample = sampler.take(event) {
            _ = motion.take(sample)
        }
        if event.isFailure { hasFailedSinceLastPosition = true }
        if case .alarm(let change, let alarm) = event.kind, change != .silenced {
            alarms.removeAll { $0.region.name == alarm.region.name }
            if change == .raised { alarms.append(alarm) }
        }
    }
}

extension Event {
    /// Whether the event says that the receiver gave no position. A mistake in the settings says nothing of that.
    var isFailure: Bool {
        switch kind {
        case .error(let problem), .lost(let problem): problem.code != .settings
        default: false
        }
    }
}

extension Event.Name {
    /// True if the event happens only during a track, false if it shows that none runs, and nil if it shows neither.
    var showsTracking: Bool? {
        switch self {
        case .tracking, .position, .lost, .found, .paused, .resumed, .visit, .heading: true
        case .searching, .fix, .stopped: false
        case .error, .enter, .exit, .inside, .tag, .warning, .alarm, .silenced, .cleared: nil
        }
    }

    /// A stay is open until its visit is written, or its track ends.
    var endsStay: Bool { self == .visit || showsTracking == false }

    /// An alarm belongs to one track, and ends with it. A track that resumes after a restart raises its alarms again.
    var endsAlarms: Bool { self == .tracking || showsTracking == false }
}
