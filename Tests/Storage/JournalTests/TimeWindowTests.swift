import Geo
import PinfixJournal
import PinfixLinux
import PinfixRecords
import Testing

// These times do not depend on the time zone. The end-to-end tests try local ones.
private func window(_ since: String?, _ until: String?) throws -> TimeWindow {
    try TimeWindow(since: since, until: until, today: Today(journals: [])) { _ in }
}

private let windows: [(since: String?, until: String?, time: String, isInside: Bool)] = [
    ("2026-12-25Z", nil, "2026-12-25T00:00:00Z", true), ("2026-12-25Z", nil, "2026-12-24T23:59:59.999Z", false),
    (nil, "2026-12-25Z", "2026-12-25T23:59:59.999Z", true), (nil, "2026-12-25Z", "2026-12-26T00:00:00Z", false),
    ("2026-11Z", nil, "2026-11-01T00:00:00Z", true), ("2026-11Z", nil, "2026-10-31T23:59:59Z", false),
    (nil, "2028-02Z", "2028-02-29T23:59:59Z", true), (nil, "2027-02Z", "2027-03-01T00:00:00Z", false),
    ("2026z", "2026z", "2026-12-31T23:59:59Z", true), (nil, "2026Z", "2027-01-01T00:00:00Z", false),
    (nil, "2026-12-25 09:00+01:00", "2026-12-25T08:00:00Z", true),
    (nil, "2026-12-25T09:00+01:00", "2026-12-25T08:00:01Z", false),
    ("0001", "9999", "2026-12-25T08:00:00Z", true),
    (nil, nil, "08:00:00Z", true), ("1970-01-01", nil, "08:00:00Z", false),
]

@Test(arguments: windows)
func windowsIncludeBothEnds(since: String?, until: String?, time: String, isInside: Bool) throws {
    #expect(try window(since, until).contains(Timestamp(iso8601: time)!) == isInside)
}

@Test(arguments: ["08:00", "08:00Z", "01/02/2026", "2026-02-30", "2026-13", "2026-1", "2027-01-01", "Z", ""])
func aBadStartIsRefused(since: String) {
    #expect(throws: Failure.self) { try window(since, "2026-12-31") }
}
