import Geo
import PinfixLocation
import PinfixMotion

/// Takes events newest first, keeps those that can still affect their `History`, and says when it has seen enough.
///
/// Most of a `History` depends only on the newest event of each sort, so the older ones are dropped. Its `motion`
/// depends on the events since the receiver came near its last position. Only a few are kept, to bound the memory.
package struct RecentEvents {
    /// A later event of the same sort overrides all that an earlier one does to a `History`.
    private struct Sort: Hashable {
        var name: Event.Name
        var isFailure: Bool
        var alarmRegion: String?
    }

    /// In metres. A position this far from the last one shows how the receiver arrived.
    private static let approach: Double = 3 * Stay.radius
    /// Of a long stay, this many of the newest events and this many of the oldest are kept.
    private static let mostAtEachEnd: Int = 32

    /// Whether older events cannot change the open stay in `history.motion`.
    package private(set) var knowsStay: Bool = false
    /// Whether older events cannot change `history.lastPosition` or `history.hasFailedSinceLastPosition`.
    package private(set) var knowsLastPosition: Bool = false
    /// Whether older events cannot change `history.wasTracking`.
    package private(set) var knowsTracking: Bool = false
    private var knowsAlarms: Bool = false
    private var lastPlace: Coordinate?
    /// An event that is kept only for the stay may be dropped again.
    private var newestFirst: [(event: Event, isOnlyForStay: Bool)] = []
    private var sortsSeen: Set<Sort> = []

    package init() {}

    /// Whether older events cannot change `history` at all.
    package var isComplete: Bool { knowsLastPosition && knowsTracking && knowsAlarms && knowsStay }

    package var history: History { History(newestFirst.reversed().map { $0.event }) }

    /// Adds an event that happened before all those that were added so far.
    package mutating func add(older event: Event) {
        var sort = Sort(name: event.name, isFailure: event.isFailure)
        if case .alarm(_, let alarm) = event.kind { sort.alarmRegion = alarm.region.name }
        let isNewSort = sortsSeen.insert(sort).inserted
        guard isNewSort || !knowsStay else { return }
        newestFirst.append((event, isOnlyForStay: !isNewSort))
        if !knowsStay { followStay(backTo: event) }
        if event.place != nil { knowsLastPosition = true }
        if event.name.showsTracking != nil { knowsTracking = true }
        if event.name.endsAlarms { knowsAlarms = true }
    }

    private mutating func followStay(backTo event: Event) {
        if event.name.endsStay { knowsStay = true }
        if let place = event.place?.position.fix.coordinate {
            lastPlace = lastPlace ?? place
            if let lastPlace, lastPlace.distance(to: place).value > Self.approach { knowsStay = true }
        }
        guard newestFirst.count > 2 * Self.mostAtEachEnd else { return }
        let middle = newestFirst.dropFirst(Self.mostAtEachEnd).dropLast(Self.mostAtEachEnd)
        if let index = middle.firstIndex(where: { $0.isOnlyForStay }) { newestFirst.remove(at: index) }
    }
}
