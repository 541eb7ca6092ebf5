import Geo
import PinfixJournal
import PinfixLocation

/// The events that one hook has yet to take, in order.
///
/// The oldest few and the newest few are in memory. Any between them are only in the journal, in the `gap`, so the
/// memory is bounded however far the hook lags. The newest are in memory so that they need no working disk.
struct Backlog {
    struct Item {
        var event: Event
        /// Nil until the event is in the journal.
        var line: LineMark?
        /// Later events pass one that is held, until `release` is called.
        var isHeld: Bool = false
        /// Whether the run before could not write the event, so that the hook may have had it already.
        var isRescued: Bool = false
    }

    /// What it takes to go on after a restart.
    struct Bookmark: Equatable, Sendable {
        /// The hook has taken every event before this place.
        var place: JournalPlace
        var losesNothing: Bool
    }

    /// Whether the hook has ever asked to try later. Until then it is taken to want the newest events rather than all.
    private(set) var losesNothing: Bool = false
    /// The part of the journal that must be read back before the hook can go on to the newest events.
    private(set) var gap: JournalStretch?
    /// Set when events have been dropped. The owner resets it.
    var hasDropped: Bool = false

    private let limit: Int
    private let unstoredLimit: Int
    /// The event that is being tried, and any others that have been read back.
    private var oldest: [Item] = []
    private var newest: [Item] = []
    /// The part of the journal from which events were pushed out of `newest`, and how many of its events are still
    /// there. It joins the gap if the run that is under way turns out to ask for a later try.
    private var overflow: (stretch: JournalStretch, remaining: Int)?
    /// The events that the hook has taken before they were written. Their lines must not pass for those of later events
    /// with the same time.
    private var takenUnstored: [(time: Timestamp, name: Event.Name)] = []
    private var journalEnd: JournalPlace?

    /// `limit` events may wait in memory, or `unstoredLimit` if the journal does not have them yet.
    init(limit: Int, unstoredLimit: Int) {
        self.limit = limit
        self.unstoredLimit = unstoredLimit
    }

    /// Whether there is no event to take, now or from the journal.
    var isEmpty: Bool { oldest.isEmpty && gap == nil && !newest.contains { !$0.isHeld } }

    /// Whether some of the events come from the journal.
    var isBehind: Bool { gap != nil || oldest.count > 1 }

    var needsReading: Bool { gap != nil && oldest.isEmpty }

    /// Nil while nothing is known of the journal.
    var bookmark: Bookmark? {
        let inOldest = oldest.first?.line.map(JournalPlace.before)
        let place = inOldest ?? gap?.start ?? overflow?.stretch.start ?? startOfNewest ?? journalEnd
        return place.map { Bookmark(place: $0, losesNothing: losesNothing) }
    }

    private var startOfNewest: JournalPlace? { newest.first { $0.line != nil }?.line.map(JournalPlace.before) }

    /// Whether such an event waits in memory and is not held.
    func contains(where isMatch: (Event) -> Bool) -> Bool {
        oldest.contains { isMatch($0.event) } || newest.contains { !$0.isHeld && isMatch($0.event) }
    }

    // MARK: Adding and taking events

    mutating func add(_ event: Event, isHeld: Bool = false, isRescued: Bool = false) {
        newest.append(Item(event: event, isHeld: isHeld, isRescued: isRescued))
        trim()
    }

    mutating func release() {
        for index in newest.indices { newest[index].isHeld = false }
    }

    /// Removes events that have not been tried yet. Returns whether there were any.
    @discardableResult mutating func removeWaiting(where isUnwanted: (Item) -> Bool) -> Bool {
        guard newest.contains(where: isUnwanted) else { return false }
        dropOverflow()
        newest.removeAll(where: isUnwanted)
        return true
    }

    /// The event to try. It is the same one until `finishFirst` is called. Nil if the journal must be read first.
    mutating func first() -> Event? {
        if oldest.isEmpty, gap == nil, let index = newest.firstIndex(where: { !$0.isHeld }) {
            dropOverflow()
            oldest.append(newest.remove(at: index))
        }
        return oldest.first?.event
    }

    mutating func finishFirst() {
        let item = oldest.removeFirst()
        if item.line == nil { takenUnstored.append((item.event.time, item.event.name)) }
        if takenUnstored.count > unstoredLimit { takenUnstored.removeFirst() }
    }

    /// Notes that the hook has asked to try later.
    mutating func keepEverything() {
        losesNothing = true
        trim()
    }

    private mutating func trim() {
        while newest.count > limit {
            let index = newest.firstIndex { $0.event.name.isRoutine } ?? 0
            guard newest[index].line != nil || newest.count > unstoredLimit else { break }
            pushOut(at: index)
        }
        guard losesNothing, let (stretch, remaining) = overflow.take() else { return }
        newest.removeFirst(remaining)
        gap = JournalStretch(from: gap?.start ?? stretch.start, to: stretch.end)
    }

    private mutating func pushOut(at index: Int) {
        let start = overflow?.stretch.start ?? startOfNewest
        let line = newest.remove(at: index).line
        if index < overflow?.remaining ?? 0 {
            overflow?.remaining -= 1
        } else if let start, let line {
            overflow = (JournalStretch(from: start, to: .after(line)), index)
        }
        if line == nil { hasDropped = true }
    }

    private mutating func dropOverflow() {
        if overflow.take() != nil { hasDropped = true }
    }

    // MARK: The journal

    /// Call it for every line that is written, in order, once its event has been added.
    mutating func note(_ stored: StoredLine, isWanted: Bool) {
        journalEnd = .after(stored.mark)
        guard isWanted else { return }
        func isItsEvent(_ item: Item) -> Bool {
            item.line == nil && item.event.time == stored.time && item.event.name == stored.name
        }
        if let index = takenUnstored.firstIndex(where: { $0.time == stored.time && $0.name == stored.name }) {
            takenUnstored.removeFirst(index + 1)
        } else if let index = oldest.firstIndex(where: isItsEvent) {
            oldest[index].line = stored.mark
        } else if let index = newest.firstIndex(where: isItsEvent) {
            newest[index].line = stored.mark
            trim()
        }
    }

    /// Forgets all places in the journal that was used so far, and takes up one that ends at `end`.
    mutating func changeJournal(endingAt end: JournalPlace) {
        dropOverflow()
        gap = nil
        journalEnd = end
        for index in oldest.indices { oldest[index].line = nil }
        for index in newest.indices { newest[index].line = nil }
    }

    /// Puts the events from `bookmark` to `end` before all others. No event may be running.
    mutating func restore(_ bookmark: Bookmark, upTo end: JournalPlace) {
        if bookmark.place != end {
            overflow?.remaining += oldest.count
            newest = oldest + newest
            oldest = []
            gap = JournalStretch(from: bookmark.place, to: gap?.end ?? end)
        }
        if bookmark.losesNothing { keepEverything() }
    }

    /// Only a hook that wants every event gets the rescued ones, since any other has most likely had them.
    mutating func dropRescuedIfUnwanted() {
        guard !losesNothing, newest.contains(where: { $0.isRescued }) else { return }
        overflow = nil
        newest.removeAll { $0.isRescued }
    }

    /// Takes events that were read from the start of the gap. The unread ones begin at `rest`.
    mutating func fill(with items: [Item], rest: JournalPlace) {
        oldest += items
        gap?.start = rest
        if rest == gap?.end { gap = nil }
    }
}
