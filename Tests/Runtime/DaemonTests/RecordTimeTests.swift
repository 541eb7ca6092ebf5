import Geo
import PinfixRecords
import Testing

@testable import PinfixDaemon

private func at(_ seconds: Int) -> Instant { Instant(sinceStart: .seconds(seconds)) }

private func system(synchronised: Bool = false) -> SystemTime {
    SystemTime(
        wall: { Timestamp(unixMilliseconds: 1_798_200_000_500) },  // 2026-12-25T12:00:00.5Z
        isSynchronised: { synchronised }, bootID: "now")
}

@Test func recordsTakeTheSystemsTimeUntilAFixGivesABetterOne() throws {
    var clock = RecordClock(system: system())
    #expect(clock.record("e", at: at(0), isLive: true).line(.text) == "2026-12-25T12:00:00Z e clock=unsynced")
    let synchronised = RecordClock(system: system(synchronised: true))
    #expect(synchronised.record("e", at: at(0), isLive: true).line(.text) == "2026-12-25T12:00:00Z e")
    clock.set(to: try #require(Timestamp(iso8601: "2030-12-31T23:59:50Z")), at: at(100))
    #expect(clock.record("e", at: at(130), isLive: true).line(.text) == "2031-01-01T00:00:20Z e")
}

@Test(arguments: [(true, "2026-12-25T08:00:01Z e clock=unsynced"), (false, "08:00:01Z e")])
func onlyALiveReceiverBorrowsTheSystemsDate(isLive: Bool, expected: String) {
    var clock = RecordClock(system: system())
    clock.set(to: Timestamp(date: nil, millisecondOfDay: 8 * 3_600_000), at: at(0))
    #expect(clock.record("e", at: at(1), isLive: isLive).line(.text) == expected)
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
    var record = try Record(parsing: line)
    record.addAge(at: at(1000), system: system())
    #expect(record.number("age_s") == age)
    #expect(record["stale"] == .flag(isStale))
}

@Test(arguments: [
    ("tracking", true), ("tracking lost tag warning error", true), ("tracking position stopped tag", false),
    ("position searching error", false), ("", false),
])
func trackingResumesOnlyIfItWasRunning(events: String, expected: Bool) throws {
    var records = try events.split(separator: " ").map { try Record(parsing: "12:00:00Z \($0)") }
    #expect(Recollection { records.popLast() }.wasTracking == expected)
}

@Test func aPositionIsGeocodedOnceAndKeepsItsOwnAddress() throws {
    var lookups = 0
    let book = AddressBook { place, _ in
        lookups += 1
        var address = Address(match: .town)
        address.text = String(place.latitude)
        return address
    }
    let places = try [1.0, 1.0, 2.0].map { try #require(Coordinate(latitude: $0, longitude: 0)) }
    #expect(places.map { book.address(of: $0, accuracy: nil).text } == ["1.0", "1.0", "2.0"])
    #expect(lookups == 2)
}

private let requests: [(String, Bool, ControlRequest.Reading)] = [
    ("status\n", false, .request(.status)), (" Stop\r\n", false, .request(.stop)), ("start", true, .request(.start)),
    ("start", false, .incomplete), ("", true, .invalid), (String(repeating: " ", count: 64), false, .invalid),
]

@Test(arguments: requests)
func aRequestIsOneShortLine(text: String, hasEnded: Bool, expected: ControlRequest.Reading) {
    #expect(ControlRequest.read(Array(text.utf8)[...], hasEnded: hasEnded) == expected)
}
