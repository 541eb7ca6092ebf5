import Foundation
import Geo
import PinfixHistory
import PinfixLinux
import PinfixLocation
import PinfixMotion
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
    let drag = repeated("08:00:02Z position lat=47.1 lon=9.5", count) + "08:00:03Z position lat=47.2 lon=9.5\n"
    let scratch = try journal(alarm + drag)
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

/// A drive, and then a heartbeat every ten minutes, with a restart each day.
@Test(arguments: [150, 300, 333, 2500]) func aLongStayKeepsItsArrivalAcrossARestart(heartbeats: Int) throws {
    func line(_ second: Int, _ rest: String) -> String {
        Timestamp(unixMilliseconds: 1_790_000_000_000 + Int64(second) * 1000).iso8601 + " \(rest)\n"
    }
    var text = line(0, "tracking trigger=boot mode=track")
    for second in 0..<100 {
        text += line(second, "position lat=\(47 + Double(second) / 8192) lon=9.5 accuracy_m=5 speed_mps=14")
    }
    for beat in 0..<heartbeats {
        if beat % 144 == 143 { text += line(99 + beat * 600, "tracking trigger=resume mode=track") }
        text += line(100 + beat * 600, "position lat=\(47 + 100.0 / 8192) lon=9.5 accuracy_m=5 speed_mps=0")
    }
    let events = try text.split(separator: "\n").compactMap { Event(try Record(parsing: ArraySlice($0.utf8))) }
    var whole = History(events).motion
    let scratch = try journal(text)
    var restored = History(endOf: scratch.path).motion
    let (expected, found) = (whole.finish(), restored.finish())
    #expect(expected != nil && found?.first.time == expected?.first.time && found?.last.time == expected?.last.time)
}
