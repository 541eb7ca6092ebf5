import Geo
import PinfixLinux
import PinfixReceiver
import PinfixRecords
import Testing

@testable import PinfixEngine
@testable import PinfixLocation

private func at(_ seconds: Int) -> Instant { Instant(sinceStart: .seconds(seconds)) }

private struct StoppedClock: SystemClock {
    let now = at(1000)
    let wall = Timestamp(unixMilliseconds: 1_798_200_000_500)  // 2026-12-25T12:00:00.5Z
    var isSynchronised = false
    let bootID: String? = "now"

    func wait(for poller: inout Poller) {}
}

extension EventClock {
    fileprivate func line(at seconds: Int, isLive: Bool = true) -> String {
        Record(event(.stopped, at: at(seconds), isLive: isLive)).line(.text)
    }
}

@Test func eventsTakeTheSystemsTimeUntilAFixGivesABetterOne() throws {
    var clock = EventClock(StoppedClock(), after: nil)
    #expect(clock.line(at: 0) == "2026-12-25T12:00:00Z stopped clock=unsynced")
    #expect(EventClock(StoppedClock(isSynchronised: true), after: nil).line(at: 0) == "2026-12-25T12:00:00Z stopped")
    clock.set(to: try #require(Timestamp(iso8601: "2030-12-31T23:59:50Z")), at: at(100))
    #expect(clock.line(at: 130) == "2031-01-01T00:00:20Z stopped")
}

@Test(arguments: [(true, "2026-12-25T08:00:01Z stopped clock=unsynced"), (false, "08:00:01Z stopped")])
func onlyALiveReceiverBorrowsTheSystemsDate(isLive: Bool, expected: String) {
    var clock = EventClock(StoppedClock(), after: nil)
    clock.set(to: Timestamp(date: nil, millisecondOfDay: 8 * 3_600_000), at: at(0))
    #expect(clock.line(at: 1, isLive: isLive) == expected)
}

@Test func aLongStayWithNoDateBeginsTheDayBefore() throws {
    let times = try ["20:00Z", "11:00Z"].map { try #require(Timestamp(iso8601: $0)) }
    let stay = Stay(arrival: times[0], departure: times[1], duration: .seconds(15 * 3600))
    let dated = EventClock(StoppedClock(), after: nil).dated(stay)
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
    #expect(Age(of: event, at: StoppedClock().moment) == Age(duration: age.map { .seconds($0) }, isStale: isStale))
}

@Test func theButtonsTagIsNamedForItsTime() throws {
    let fix = Event(try Record(parsing: "2026-12-25T08:14:03Z fix lat=1 lon=2 boot=now uptime_s=938.5"))
    let engine = Engine(
        source: ReceiverSettings().makeSource(headerUART: nil), addresses: AddressCache(indexPaths: []),
        clock: StoppedClock())
    let session = engine.addSession(LocatorSettings(), lastPosition: fix)
    var records: [Record] = []
    session.onEvent = { records.append(Record($0)) }
    #expect(!session.tagCurrentFix(asked: at(954), at: at(1000)), "by then it was stale")
    #expect(session.tagCurrentFix(asked: at(953), at: at(1000)))
    #expect(records.map { [$0.text("name"), $0.text("fix_time")] } == [["2026-12-25-081504", "2026-12-25T08:14:03Z"]])
    withExtendedLifetime(engine) {}
}

@Test func aPositionIsGeocodedOnceAndKeepsItsOwnAddress() throws {
    var lookups = 0
    let book = AddressCache { query in
        lookups += 1
        return Address(match: .town, text: String(query.place.latitude))
    }
    let positions = try [1.0, 1.0, 2.0].map { latitude in
        let place = try #require(Coordinate(latitude: latitude, longitude: 0))
        let fix = Fix(coordinate: place, time: Timestamp(unixMilliseconds: 0))
        return Position(fix: fix, accuracy: nil, heading: nil, receivedAt: .zero)
    }
    #expect(positions.map { book.address(of: $0).text } == ["1.0", "1.0", "2.0"])
    #expect(lookups == 2)
}
