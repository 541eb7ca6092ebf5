import Geo
import PinfixLocation

/// Takes events newest first, keeps those that can still affect their `History`, and says when it has seen enough.
///
/// A `History` depends only on the newest event of each sort, so the older ones are dropped. That bounds the memory.
package struct RecentEvents {
    /// A later event of the same sort overrides all that an earlier one does to a `History`.
    private struct Sort: Hashable {
        var name: Event.Name
        var isFailure: Bool
        var alarmRegion: String?
    }

    /// Whether older events cannot change `history.lastPosition` or `history.hasFailedSinceLastPosition`.
    package private(set) var knowsLastPosition: Bool = false
    /// Whether older events cannot change `history.wasTracking`.
    package private(set) var knowsTracking: Bool = false
    private var knowsAlarms: Bool = false
    private var newestFirst: [Event] = []
    private var sortsSeen: Set<Sort> = []

    package init() {}

    /// Whether older events cannot change `history` at all.
    package var isComplete: Bool { knowsLastPosition && knowsTracking && knowsAlarms }

    package var history: History { History(newestFirst.reversed()) }

    /// Adds an event that happened before all those that were added so far.
    package mutating func add(older event: Event) {
        var sort = Sort(name: event.name, isFailure: event.isFailure)
        if case .alarm(_, let alarm) = event.kind { sort.alarmRegion = alarm.region.name }
        guard sortsSeen.insert(sort).inserted else { return }
        newestFirst.append(event)
        if event.place != nil { knowsLastPosition = true }
        if event.name.showsTracking != nil { knowsTracking = true }
        if event.name.endsAlarms { knowsAlarms = true }
    }
}
