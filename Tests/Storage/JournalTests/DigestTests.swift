import Geo
import PinfixJournal
import PinfixLocation
import PinfixRecords
import PinfixText
import Testing

/// Each line is the minute after noon, the event and its keys. An event with a place gets the minute as its address.
private func event(_ line: String) throws -> Event {
    let minute = line.prefix(2)
    let record = try Record(
        parsing: "2026-12-25T12:\(minute):00Z \(line.dropFirst(3)) lat=1 lon=2 address=\"\(minute)\"")
    return try #require(Event(record))
}

/// The words of each line, without its time, its accuracy and its coordinates.
private func words(of lines: [ReadableLine]) -> [String] {
    lines.map { line in
        let parts = line.text(thisYear: 2026, units: .metric).split(separator: "  ").dropFirst()
        return parts.prefix { $0 != "accuracy unknown" }.joined(separator: " ")
    }
}

private let noSky = "lost code=no-signal"
private let stories: [(events: [String], lines: [String])] = [
    (["00 tracking", "01 position", "02 position"], ["Tracking", "01"]),
    (["00 tracking", "01 inside region=home", "01 position"], ["Tracking", "01 inside 'home'"]),
    (["00 tracking", "01 \(noSky)", "02 found"], ["Tracking", "02 found again"]),
    (["00 \(noSky)", "04 found", "05 paused", "09 resumed"], []),
    (["00 \(noSky)", "05 found"], ["Lost: no-signal", "05 found again"]),
    (["00 lost code=no-receiver", "00 found"], ["Lost: no-receiver", "00 found again"]),
    (["00 paused", "05 resumed", "06 visit duration_s=480"], ["00 standing", "06 stayed 8 min"]),
    (["00 paused", "01 \(noSky)", "02 found", "03 stopped"], ["00 standing", "Stopped"]),
    (["00 fix trigger=boot", "01 fix trigger=button number=7"], ["00", "01 Fix 7"]),
]

@Test(arguments: stories) func onlyWhatAPersonWouldNoteGetsALine(events: [String], lines: [String]) throws {
    var digest = Digest()
    #expect(words(of: try events.flatMap { digest.take(try event($0)) }) == lines)
    #expect(digest.release().isEmpty)
}
