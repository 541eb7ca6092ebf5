import Foundation
import PinfixHistory
import PinfixLinux
import PinfixLocation
import PinfixRecords
import Testing

@testable import PinfixJournal

private let fix = "08:00:00Z fix lat=47.1 lon=9.5 colour=red\n"
/// The region has the name of an event, and its alarm must not be skipped as one of those.
private let alarm = "08:00:01Z alarm code=outside region=\"heading\"\n"

private func journal(_ text: String) throws -> Scratch { try Scratch(Array(text.utf8)) }

private func repeated(_ line: String, _ count: Int) -> String { String(repeating: line + "\n", count: count) }

@Test func theEndOfAJournalHasItsNewestRecordAndItsLastPosition() throws {
    let scratch = try journal(#"{"time":"08:00:02Z","event":"error","code":"no-signal"}"# + "\nhalf a li")
    try Files.replace(scratch.path + ".20261225T000000Z", with: Array(fix.utf8))
    let end = try JournalEnd(scratch.path)
    #expect(end.format == .json && end.newestRecord?.event == "error")
    #expect(end.lastPositionRecord?.text("colour") == "red" && end.history.hasFailedSinceLastPosition)
}

@Test(arguments: [(9000, 1), (11_000, 0)]) func anAlarmIsRestoredFromBehindManyPositions(count: Int, alarms: Int) throws
{
    let scratch = try journal(alarm + repeated("08:00:02Z position lat=47.1 lon=9.5", count))
    let history = History(endOf: scratch.path)
    #expect(history.alarms.count == alarms && history.wasTracking)
}

@Test func anOldFileThatCannotBeReadDoesNotHideWhatTheLiveOneSays() throws {
    let scratch = try journal(alarm + "08:00:02Z position lat=47.1 lon=9.5\n")
    try Files.makeFolder(scratch.path + ".20261225T000000Z")
    #expect(History(endOf: scratch.path).alarms.count == 1)
}

@Test func headingsDoNotHideTheLastPosition() throws {
    let scratch = try journal(fix + repeated(#"{"time":"08:00:02Z","event":"heading","heading_deg":1}"#, 12_000))
    #expect(History(endOf: scratch.path).lastPosition?.name == .fix)
}

@Test func theServiceGivesUpOnAFixBehindManyFailuresButACommandDoesNot() throws {
    let scratch = try journal(fix + repeated("08:00:02Z error", 2000))
    #expect(History(endOf: scratch.path).lastPosition == nil)
    #expect(try JournalEnd(scratch.path).history.lastPosition?.name == .fix)
}

@Test func aLongJournalInAnotherEncodingIsReadBackwardsInSeveralPasses() throws {
    let records = (0..<60).map { number in
        var record = numbered(number)
        record["filler"] = .text(String(repeating: "x", count: 40_000))
        return record
    }
    let text = "\u{FEFF}" + records.map { $0.line(.text) + "\r\n" }.joined()
    #expect(try Scratch(saved(text, as: .utf16LittleEndian)).backwards() == records)
}
