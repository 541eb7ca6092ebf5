import Geo
import PinfixHistory
import PinfixLocation
import PinfixRecords
import PinfixSimulator
import Testing

private let place = "lat=47.1 lon=9.5"

/// Each line is a record without its time. The events are a second apart.
private func events(_ lines: [String]) throws -> [Event] {
    try lines.enumerated().map { index, line in
        var event = try #require(Event(try Record(parsing: "12:00:00Z " + line)))
        event.time = event.time.advanced(by: .seconds(index))
        return event
    }
}

private let trackingRows: [([String], Bool)] = [
    ([], false), (["tracking"], true), (["tracking", "lost", "warning", "error"], true),
    (["tracking", "position \(place)", "stopped", "tag name=x \(place)"], false),
    (["position \(place)", "searching", "error"], false),
]

@Test(arguments: trackingRows) func aTrackRunsUntilItIsStoppedOrASearchBegins(lines: [String], expected: Bool) throws {
    #expect(History(try events(lines)).wasTracking == expected)
}

@Test func aTagOrAVisitIsNotTheLastPosition() throws {
    let all = try events(["position \(place) regions=\"home, town\"", "tag name=x \(place)", "visit \(place)"])
    #expect(History(all).lastPosition == all[0])
}

private let failureRows: [([String], Bool)] = [
    (["fix \(place)", "error code=no-signal"], true), (["fix \(place)", "lost", "error code=settings"], true),
    (["fix \(place)", "error code=settings", "warning code=gpio"], false), (["lost", "found \(place)"], false),
]

@Test(arguments: failureRows) func aFailureCountsUntilTheNextPosition(lines: [String], expected: Bool) throws {
    #expect(History(try events(lines)).hasFailedSinceLastPosition == expected)
}

private let alarmRows: [([String], [String])] = [
    (["alarm region=a code=outside", "silenced region=a code=outside"], ["a outside"]),
    (["alarm region=a code=outside", "alarm region=b code=outside", "cleared region=a"], ["b outside"]),
    (["alarm region=a code=outside", "alarm region=a code=no-fix"], ["a no-fix"]),
    (["alarm region=a code=outside", "stopped"], []),
    (["alarm region=a code=outside", "tracking", "alarm region=b code=no-fix"], ["b no-fix"]),
]

@Test(arguments: alarmRows) func anAlarmStandsUntilItIsClearedOrItsTrackEnds(lines: [String], expected: [String]) throws
{
    #expect(History(try events(lines)).alarms.map { "\($0.region.name) \($0.cause.rawValue)" } == expected)
}

@Test(arguments: 1...8 as ClosedRange<UInt64>) func readingBackwardsGivesTheHistoryOfAllEvents(seed: UInt64) throws {
    let plain = ["searching", "tracking", "stopped", "lost", "warning", "error", "error code=settings"]
    let placed = ["fix", "position", "visit", "enter region=a", "tag name=x"].map { "\($0) \(place)" }
    let alarms = ["alarm", "silenced", "cleared"].flatMap { name in ["a", "b", "c"].map { "\(name) region=\($0)" } }
    let choices = plain + placed + alarms + alarms
    var random = SeededRandom(seed: seed)
    for _ in 0..<40 {
        let all = try events((0..<30).map { _ in choices.randomElement(using: &random)! })
        var recent = RecentEvents()
        for event in all.reversed() where !recent.isComplete { recent.add(older: event) }
        #expect(recent.history == History(all))
    }
}

@Test func aTagKeepsItsPlaceInTheListWhenItIsRenamed() throws {
    var book = TagBook()
    for event in try events(["a", "b", "c"].map { "tag name=\($0) \(place)" } + ["stopped"]) { book.add(event) }
    let earlier = book
    for event in try events(["tag action=rename name=z old_name=a \(place)", "tag action=remove name=b"]) {
        book.add(event)
    }
    #expect(book.tags.map(\.name) == ["z", "c"])
    #expect(book.tags(unchangedSince: earlier).map(\.name) == ["c"])
}
