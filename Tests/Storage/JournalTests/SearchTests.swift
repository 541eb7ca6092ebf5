import Geo
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixSimulator
import Testing

@testable import PinfixJournal

private let hour = 3600

/// A record of about 1 KB, so that few of them make a journal that is worth searching.
private func bulky(at seconds: Int, event: String = "position") -> Record {
    var record = numbered(seconds, event: event)
    record["filler"] = .text(String(repeating: "x", count: 900))
    return record
}

/// A position each hour.
private func hours(_ range: Range<Int>) -> [Record] { range.map { bulky(at: $0 * hour) } }

private func text(_ records: [Record], lineEnd: String = "\n") -> [UInt8] {
    Array(records.map { $0.line(.text) + lineEnd }.joined().utf8)
}

private func time(atHour number: Int) -> Timestamp { christmas.advanced(by: .seconds(number * hour)) }

/// The numbers of the records at or after `start`, leaving out those that an unset clock dated.
private func wanted(_ records: [Record], from start: Timestamp) -> [Int?] {
    records.filter { $0.time.date != nil && !$0.isClockUnsynced && $0.time.elapsed(since: start) >= .zero }
        .map { $0.integer("n") }
}

@Test(arguments: [(1, "\n"), (2, "\r\n"), (3, "\r")] as [(UInt64, String)])
func aSearchMissesNoRecordAndSkipsMostOthers(seed: UInt64, lineEnd: String) throws {
    var random = SeededRandom(seed: seed)
    var records: [Record] = []
    for position in hours(0..<1200) {
        records.append(position)
        guard Int.random(in: 0..<40, using: &random) == 0 else { continue }
        // Among these, runs that are longer than a probe reaches.
        for _ in 0..<Int.random(in: 1...25, using: &random) {
            var stray = bulky(at: Int.random(in: -2000...2000, using: &random) * hour)
            if Bool.random(using: &random) { stray["clock"] = .word("unsynced") } else { stray.time.date = nil }
            records.append(stray)
        }
        records.append(bulky(at: position.integer("n")! - 2 * hour, event: "visit"))
    }
    let journal = try Scratch(text(Array(records[900...]), lineEnd: lineEnd))
    try Files.replace(journal.path + ".19700101T000001Z", with: text(Array(records[..<400]), lineEnd: lineEnd))
    try Files.replace(journal.path + ".19700101T000002Z", with: text(Array(records[400..<900]), lineEnd: lineEnd))
    for startHour in [Int.random(in: 1..<1200, using: &random), 1100, 1199, 1300] {
        let start = time(atHour: startHour)
        let (read, damaged) = try journal.forwards(from: start)
        #expect(wanted(read, from: start) == wanted(records, from: start) && damaged.isEmpty)
        #expect(read.contains { $0.isLandmark && $0.integer("n") == (min(startHour, 1200) - 1) * hour })
        let firstWanted = records.firstIndex { $0.isLandmark && $0.integer("n")! >= startHour * hour } ?? records.count
        #expect(read.count < records.count - firstWanted + 150)
    }
}

@Test func filesThatWereJoinedOutOfOrderAreReadWhole() throws {
    let records = hours(0..<500) + hours(2000..<2100) + hours(500..<1100)
    let read = try Scratch(text(records)).forwards(from: time(atHour: 2000)).records
    #expect(read == records)
}

/// Each batch is appended by a new writer, as after a restart. The one record from the future is too few to be probed.
@Test(arguments: RecordFormat.allCases) func aFileInWhichTheTimeWentBackIsMarkedAndReadWhole(format: RecordFormat)
    throws
{
    let journal = try Scratch()
    for batch in [
        hours(0..<602) + hours(5000..<5001), [numbered(0, event: "stopped")], hours(602..<900), hours(900..<1200),
    ] {
        try journal.append(batch, format: format)
    }
    let read = try journal.forwards(from: time(atHour: 5000)).records
    #expect(read.count == 1202)
    #expect(read.map(\.isRewound) == Array(repeating: false, count: 604) + Array(repeating: true, count: 598))
}

@Test func theMarkOutlivesATornLineAndEndsWithItsFile() throws {
    let journal = try Scratch()
    var marked = numbered(0)
    marked["accuracy_m"] = .integer(5)
    marked["sats"] = .integer(12)
    try journal.append([numbered(hour), marked])
    try Files.replace(journal.path, with: try journal.bytes().dropLast(2))
    try journal.append([numbered(1, event: "tracking")])
    try journal.append([numbered(2)])
    try journal.append([numbered(3)], rotateSize: 100)
    #expect(try journal.forwards().records.map(\.isRewound) == [false, true, false, true, false])
}

@Test func recordsThatAreOutOfOrderForOtherReasonsAreNotMarked() throws {
    var unsynced = numbered(-hour)
    unsynced["clock"] = .word("unsynced")
    let others = ["visit", "tag", "warning"].map { numbered(-hour, event: $0) } + [numbered(hour, event: "tracking")]
    let journal = try Scratch()
    try journal.append([numbered(0)] + others + [unsynced, numbered(-60), numbered(-61)])
    #expect(try journal.forwards().records.map(\.isRewound) == Array(repeating: false, count: 7) + [true])
}

@Test func nothingIsSkippedOnceAWantedRecordHasBeenRead() throws {
    let journal = try Scratch(text(hours(0..<1200)))
    try Files.replace(journal.path + ".20261225T000000Z", with: text(hours(5000..<5001)))
    #expect(try journal.forwards(from: time(atHour: 5000)).records.count == 1201)
}

@Test func aDamagedLineAfterASeekIsNamedByItsNeighbour() throws {
    let journal = try Scratch(text(hours(0..<1199)) + Array("oops\n".utf8) + text(hours(1199..<1200)))
    let near = "a line of \(journal.path) near the record of \(time(atHour: 1198).iso8601)"
    let messages = try [nil, time(atHour: 1190)].flatMap { try journal.forwards(from: $0).damaged.map(\.message) }
    #expect(messages == ["line 1200 of \(journal.path)", near].map { "Skipped \($0): it is not a pinfix record." })
}
