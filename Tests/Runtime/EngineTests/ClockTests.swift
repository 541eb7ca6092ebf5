import Geo
import PinfixHistory
import PinfixLocation
import PinfixMotion
import PinfixRecords
import Testing

private func at(_ seconds: Int) -> Instant { Instant(sinceStart: .seconds(seconds)) }

/// The wall clock reads 2026-12-25T12:00:00.5Z.
private func moment(isSynchronised: Bool = false) -> Moment {
    Moment(
        instant: at(1000), wall: Timestamp(unixMilliseconds: 1_798_200_000_500), isSynchronised: isSynchronised,
        bootID: "now")
}

extension EventClock {
    fileprivate func line(at seconds: Int) -> String {
        Record(event(.stopped, at: at(seconds))).line(.text)
    }
}

@Test func eventsTakeTheSystemsTimeUntilAFixGivesABetterOne() throws {
    var clock = EventClock(after: nil) { moment() }
    #expect(clock.line(at: 0) == "2026-12-25T12:00:00Z stopped clock=unsynced")
    #expect(EventClock(after: nil) { moment(isSynchronised: true) }.line(at: 0) == "2026-12-25T12:00:00Z stopped")
    clock.set(to: try #require(Timestamp(iso8601: "2030-12-31T23:59:50Z")), at: at(100))
    #expect(clock.line(at: 130) == "2031-01-01T00:00:20Z stopped")
}

@Test(arguments: [(true, "2026-12-25T08:00:01Z stopped clock=unsynced"), (false, "08:00:01Z stopped")])
func onlyALiveReceiverBorrowsTheSystemsDate(isLive: Bool, expected: String) {
    var clock = EventClock(after: nil, isPresent: isLive) { moment() }
    clock.set(to: Timestamp(date: nil, millisecondOfDay: 8 * 3_600_000), at: at(0))
    #expect(clock.line(at: 1) == expected)
}

@Test func aLongStayWithNoDateBeginsTheDayBefore() throws {
    let times = try ["20:00Z", "11:00Z"].map { try #require(Timestamp(iso8601: $0)) }
    let stay = Stay(arrival: times[0], departure: times[1], duration: .seconds(15 * 3600))
    let dated = EventClock(after: nil) { moment() }.dated(stay)
    #expect([dated.arrival.iso8601, dated.departure.iso8601] == ["2026-12-24T20:00:00Z", "2026-12-25T11:00:00Z"])
}

private let ages: [(String, Double?, Bool)] = [
    ("2007-01-01T00:00:00Z fix boot=now uptime_s=985", 15, false),
    ("2026-12-25T12:00:00Z fix boot=now uptime_s=984", 16, true),
    ("2026-12-25T11:59:58.500Z fix boot=before uptime_s=999", 2, true),
    ("2026-12-25T11:59:58.500Z fix", 2, false),
    ("2026-12-25T11:00:00.500Z fix", 3600, true),
    ("2027-01-01T00:00:00Z fix", nil, true),
    ("12:00:00Z fix", nil, true),
]

@Test(arguments: ages)
func aFixIsStaleAfter15SecondsOrFromAnotherBoot(line: String, age: Double?, isStale: Bool) throws {
    let event = try #require(Event(try Record(parsing: line + " lat=1 lon=2")))
    #expect(
        Age(of: event, at: moment(isSynchronised: true)) == Age(duration: age.map { .seconds($0) }, isStale: isStale))
}

/// The board has been up for 1000 s.
@Test(arguments: [
    ("2026-12-25T11:59:18.500Z fix", false, 1000), ("2026-12-25T11:00:00.500Z fix", false, 3600),
    ("2027-01-01T00:00:00Z fix", false, 1000), ("1970-01-01T00:00:00Z fix clock=unsynced", true, 1000),
])
func anUnsetClockGivesOnlyAMinimumAgeAcrossBoots(line: String, isSynchronised: Bool, minimum: Int) throws {
    let event = try #require(Event(try Record(parsing: line + " lat=1 lon=2 boot=before uptime_s=50")))
    let age = Age(of: event, at: moment(isSynchronised: isSynchronised))
    #expect(age == Age(duration: nil, minimum: .seconds(minimum), isStale: true))
}

@Test func aFixIsStaleOnceTheReceiverHasFailed() throws {
    let lines = ["fix lat=1 lon=2 boot=now uptime_s=999", "error code=settings", "lost code=no-signal"]
    let events = try lines.compactMap { Event(try Record(parsing: "2026-12-25T12:00:00Z " + $0)) }
    let verdicts = (0...3).map { History(events.prefix($0)).age(at: moment())?.isStale }
    #expect(verdicts == [nil, false, false, true])
}

private let presents: [(line: String, isSynchronised: Bool, expected: String, isInDoubt: Bool)] = [
    ("2026-12-30T08:00:00Z fix boot=now uptime_s=400", false, "2026-12-30T08:10:00Z", false),
    ("2026-12-30T08:00:00Z fix boot=before uptime_s=400", false, "2026-12-30T08:00:00Z", true),
    ("2026-12-30T08:00:00Z fix boot=before uptime_s=400", true, "2026-12-25T12:00:00.500Z", false),
    ("2026-12-20T08:00:00Z fix boot=before uptime_s=400", false, "2026-12-25T12:00:00.500Z", true),
    ("2026-12-30T08:00:00Z fix clock=unsynced", false, "2026-12-25T12:00:00.500Z", true),
]

@Test(arguments: presents)
func aLaterTimeFromTheReceiverOverrulesAnUnsetClock(
    line: String, isSynchronised: Bool, expected: String, isInDoubt: Bool
) throws {
    let event = try #require(Event(try Record(parsing: line + " lat=1 lon=2")))
    let present = History([event]).present(at: moment(isSynchronised: isSynchronised))
    #expect(present.value.iso8601 == expected && present.isUnsynced == isInDoubt)
}
