import Geo
import PinfixJournal
import PinfixLocation
import PinfixSimulator
import Testing

@testable import PinfixHooks

/// A journal in memory, in which the offset of a line is its index.
private struct Lines {
    var events: [Event] = []

    func mark(_ index: Int) -> LineMark { LineMark(inode: 1, offset: index, hash: UInt64(index), milliseconds: 0) }

    mutating func write(_ event: Event) -> StoredLine {
        events.append(event)
        return StoredLine(journal: "", name: event.name, time: event.time, mark: mark(events.count - 1))
    }

    /// Reads three events at a time.
    func fill(_ backlog: inout Backlog) {
        guard backlog.needsReading, let gap = backlog.gap else { return }
        func index(_ place: JournalPlace) -> Int { place.line.offset + (place == .after(place.line) ? 1 : 0) }
        let end = min(index(gap.start) + 3, index(gap.end))
        let items = (index(gap.start)..<end).map { Backlog.Item(event: events[$0], line: mark($0)) }
        backlog.fill(with: items, rest: end == index(gap.end) ? gap.end : .before(mark(end)))
    }
}

/// The hook's first run hangs while events pile up, and then ends with 75. From then on anything may happen.
@Test(arguments: 1...200 as ClosedRange<UInt64>)
func everyWrittenEventArrivesOnceAndInOrder(seed: UInt64) {
    var random = SeededRandom(seed: seed)
    var journal = Lines()
    var backlog = Backlog(limit: 4, unstoredLimit: 1000)
    var deferred: [Event] = []
    var taken: [Event] = []
    var count = 0
    func add(isDeferred: Bool) {
        count += 1
        // Two events share each time, and the time goes back again and again.
        let text = Int.random(in: 0..<4, using: &random) == 0 ? "found" : "position"
        deferred.append(event("\(text) lat=47.00000000 lon=9.00000000 sats=\(count)", second: count / 2 % 50))
        backlog.add(deferred.last!)
        guard !isDeferred else { return }
        for event in deferred { backlog.note(journal.write(event), isWanted: true) }
        deferred = []
    }
    func take() {
        journal.fill(&backlog)
        guard let event = backlog.first() else { return }
        taken.append(event)
        backlog.finishFirst()
    }
    add(isDeferred: false)
    _ = backlog.first()
    for _ in 0..<Int.random(in: 0..<20, using: &random) { add(isDeferred: false) }
    backlog.keepEverything()
    for _ in 0..<200 {
        switch Int.random(in: 0..<20, using: &random) {
        case 0..<4: add(isDeferred: true)
        case 4..<10: add(isDeferred: false)
        case 10..<19: take()
        default:
            add(isDeferred: false)
            let (bookmark, end) = (backlog.bookmark!, JournalPlace.after(journal.mark(journal.events.count - 1)))
            backlog = Backlog(limit: 4, unstoredLimit: 1000)
            backlog.changeJournal(endingAt: end)
            backlog.restore(bookmark, upTo: end)
        }
    }
    add(isDeferred: false)
    for _ in 0..<count { take() }
    #expect(backlog.isEmpty && !backlog.hasDropped)
    #expect(taken == journal.events)
}

@Test func aHookThatHasNeverWaitedGetsOnlyTheNewestPositions() {
    var journal = Lines()
    var backlog = Backlog(limit: 2, unstoredLimit: 1000)
    for second in 0..<5 {
        backlog.add(position(second))
        backlog.note(journal.write(position(second)), isWanted: true)
    }
    #expect(backlog.first() == position(3))
    #expect(backlog.hasDropped && backlog.gap == nil)
}

@Test func eventsThatNoDiskTakesAreBoundedToo() {
    var backlog = Backlog(limit: 2, unstoredLimit: 10)
    backlog.keepEverything()
    for second in 0..<15 { backlog.add(position(second)) }
    #expect(backlog.first() == position(5))
    #expect(backlog.hasDropped)
}
