import Geo
import PinfixMotion

// The watches belong to the context and not to the tracker. The tracker is copied for each epoch, and changing an
// array inside a copy would allocate.
extension Context {
    var watchState: WatchState? {
        if let slot = mostUrgentSlot { return watches[slot].state }
        return regions.hasWatched ? .off : nil
    }

    func watchDetail(at now: Instant) -> WatchDetail? {
        mostUrgentSlot.map { watches[$0].detail(snooze: settings.snooze, at: now) }
    }

    var watchDeadline: Instant? { watches.reduce(nil) { Instant.earliest($0, $1.deadline(snooze: settings.snooze)) } }

    /// Of watches in the same state, the one whose limit leaves the boat the least room is the most urgent.
    private var mostUrgentSlot: Int? {
        func rank(_ slot: Int) -> (Int, Double) { (watches[slot].state.urgency, -watches[slot].room.value) }
        return watches.indices.max { rank($0) < rank($1) }
    }

    /// Keeps a watch on each watched region in `all`, and ends the other watches.
    ///
    /// An unchanged region keeps its watch. A region that has changed gets a new one, and its old alarm is cleared.
    mutating func watch(_ all: [Region], isStarting: Bool) {
        let old = watches
        var unclaimed = Dictionary(old.map { ($0.region, $0) }) { first, _ in first }
        watches = []
        for (index, region) in all.enumerated() where region.isWatched {
            var watch =
                unclaimed.removeValue(forKey: region)
                ?? AnchorWatch(region, index: index, at: now, isStarting: isStarting)
            watch.index = index
            watches.append(watch)
        }
        for watch in old where unclaimed[watch.region] != nil {
            if let alarm = watch.alarm { report(.alarm(.cleared, alarm)) }
        }
    }

    mutating func reportWatchedCrossings(at position: Position, _ sample: Sample) {
        var crossings: [(RegionChange, Region)] = []
        for slot in watches.indices {
            guard let isInside = watches[slot].take(position, sample, at: now),
                let change = regions.settle(watches[slot].region, at: watches[slot].index, isInside: isInside)
            else { continue }
            crossings.append((change, watches[slot].region))
        }
        // All reports share one list of names. A list for each would take memory by the square of their number.
        for (change, region) in crossings { report(.region(change, region, named(position))) }
    }

    mutating func loseSightOfBoat() {
        for slot in watches.indices { watches[slot].loseSight() }
    }

    mutating func resume(_ alarms: [Alarm]) {
        for slot in watches.indices {
            for alarm in alarms { watches[slot].resume(alarm) }
        }
    }

    mutating func reviewAlarms() {
        for slot in watches.indices {
            if let change = watches[slot].review(snooze: settings.snooze, at: now) { report(change) }
        }
    }

    mutating func silenceAlarms() {
        for slot in watches.indices {
            if let change = watches[slot].silence(at: now) { report(change) }
        }
    }
}
