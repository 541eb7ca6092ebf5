import Foundation
import Geo
import PinfixHistory
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixTextFile
import Testing

@testable import PinfixJournal

private let savings: [(encoding: String.Encoding, mark: String, lineEnd: String)] = [
    (.utf8, "", "\n"), (.utf8, "\u{FEFF}", "\r\n"), (.utf8, "", "\r"), (.utf8, "", " \n\n"),
    (.utf16LittleEndian, "\u{FEFF}", "\r\n"), (.utf16BigEndian, "\u{FEFF}", "\n"),
]

/// Foundation 6.0 cannot write all of these.
func saved(_ text: String, as encoding: String.Encoding) -> [UInt8] {
    switch encoding {
    case .utf16LittleEndian: text.utf16.flatMap { [UInt8($0 & 0xFF), UInt8($0 >> 8)] }
    case .utf16BigEndian: text.utf16.flatMap { [UInt8($0 >> 8), UInt8($0 & 0xFF)] }
    case .windowsCP1252: text.utf16.map { UInt8($0) }
    default: Array(text.utf8)
    }
}

@Test(arguments: savings)
func aResavedJournalIsReadAndContinued(encoding: String.Encoding, mark: String, lineEnd: String) throws {
    var records = (0..<200).map { numbered($0) }
    // In UTF-16, one byte of the second name is that of a line feed.
    records[7]["name"] = .text("上海")
    let lines = records.enumerated().map { $1.line($0 % 2 == 0 ? .text : .json) }
    let original = saved(mark + lines.joined(separator: lineEnd), as: encoding)
    let journal = try Scratch(original)
    #expect(try journal.backwards() == records)
    try journal.append([numbered(200)])
    try journal.append([numbered(201)])
    records += [numbered(200), numbered(201)]
    #expect(try journal.forwards() == (records, []))
    #expect(try journal.backwards() == records)
    #expect(String(validating: try journal.bytes(), as: UTF8.self) != nil)
    let copies = try Files.names(in: journal.folder).dropFirst().map {
        try Files.read(journal.folder + "/" + $0, limit: .max)
    }
    #expect(copies == (encoding == .utf8 ? [] : [original]))
}

private let tornEnds: [(String, RecordDamage)] = [
    ("2026-12-25T08:1", .badTime), ("08:14:03Z fix lat=47.13927000 lon=9.5", .cutShort), ("08:14:03Z fi", .cutShort),
    ("08:14:03Z fix lat=47.13927000 lon=9.52250000 accuracy_m=1", .cutShort), ("08:14:03Z fix a=\"St", .cutShort),
    (#"{"time":"08:14:03Z","event":"fix","lat":47.1,"lon":9.5"#, .cutShort), ("\0\0\0\0", .zeros),
    ("08:14:03Z fix lat=47.13927000 lon=9.5\0\0", .cutShort), (String(repeating: "x", count: 100_000), .tooLong),
]

@Test(arguments: tornEnds) func aTornEndIsNeverARecordAndSwallowsNone(end: String, damage: RecordDamage) throws {
    let before = Array((numbered(0).line(.text) + "\n" + end).utf8)
    let journal = try Scratch(before)
    #expect(try journal.backwards() == [numbered(0)])
    try journal.append([numbered(1)])
    #expect(try journal.bytes().starts(with: before))
    #expect(try journal.backwards() == [numbered(0), numbered(1)])
    let (records, damaged) = try journal.forwards()
    #expect(records == [numbered(0), numbered(1)])
    #expect(damaged.map(\.place.position) == [.number(2)] && damaged.map(\.damage) == [damage])
}

@Test func aMovedOrDeletedJournalIsMadeAgain() throws {
    let journal = try Scratch()
    let removals = [
        { try Files.rename(journal.path, to: journal.path + ".old") }, {},
        {
            try FileManager.default.removeItem(atPath: journal.folder)
        },
    ]
    try journal.append([numbered(0)])
    for (remove, expected) in zip(removals, [1, 2, 1]) {
        try remove()
        try journal.append([numbered(1)])
        #expect(try journal.forwards().records.count == expected)
        #expect(try Files.status(journal.path).permissions == 0o660)
    }
}

@Test(.enabled(if: geteuid() == 0)) func rootLeavesTheFileToTheFoldersOwner() throws {
    let journal = try Scratch()
    #expect(chown(journal.folder, 4321, 4321) == 0)
    try journal.append([numbered(0)])
    #expect(try Files.status(journal.path).owner == 4321)
    #expect(try Files.status(journal.path).group == Account.dialout?.number ?? 4321)
}

@Test func aLongOutageDropsTheOldestPositionsAndSaysSo() throws {
    let journal = try Scratch()
    try FileManager.default.createSymbolicLink(atPath: journal.path, withDestinationPath: "/dev/full")
    var writer = JournalWriter(JournalSettings(path: journal.path))
    var lines = PendingLines((0..<8000).map { numbered($0, event: $0 % 1000 == 0 ? "enter" : "position") })
    #expect(throws: Errno(ENOSPC).writing(journal.path)) { try writer.write(&lines) }
    #expect(lines.entries.count == 8000)
    lines.trim()
    try Files.remove(journal.path)
    try writer.write(&lines)
    #expect(lines.entries.isEmpty)
    let records = try journal.forwards().records
    let numbers = records.compactMap { $0.number("n") }
    #expect(records[0].text("code") == "dropped")
    #expect(records[0].number("count") == Double(8000 - numbers.count))
    #expect(numbers.count > 7000 && numbers.count < 8000 && numbers.last == 7999 && numbers == numbers.sorted())
    #expect(records.filter { $0.event == "enter" }.count == 8)
}

@Test func aHeldLockFailsTheFlushAndLosesNothing() throws {
    let journal = try Scratch([])
    let holder = try Descriptor(path: journal.path)
    #expect(flock(holder.number, LOCK_SH) == 0)
    var writer = JournalWriter(JournalSettings(path: journal.path))
    var lines = PendingLines([numbered(0)], format: .json)
    #expect(throws: Failure.self) { try writer.write(&lines) }
    #expect(flock(holder.number, LOCK_UN) == 0)
    try writer.write(&lines)
    #expect(try journal.forwards().records == [numbered(0)])
}

@Test func rotationKeepsOrderWhenTheClockGoesBack() throws {
    let journal = try Scratch()
    let records = (0..<60).map { numbered($0 < 30 ? $0 : -$0) }
    try journal.append(records, rotateSize: 500)
    let rotated = JournalFiles(journal.path).rotated
    #expect(rotated.first == journal.path + ".20261225T081411Z")
    #expect(try rotated.allSatisfy { (500..<600).contains(try Files.status($0).size) })
    #expect(try journal.forwards().records.map(\.time) == records.map(\.time))
    #expect(try journal.backwards().map(\.time) == records.map(\.time))
    try Files.remove(journal.path)
    #expect(try journal.forwards().records.count > 50)
    #expect(try journal.backwards() == journal.forwards().records)
}

@Test func aRotatedFileSortsAfterAPackedOne() throws {
    let journal = try Scratch()
    try Files.replace(journal.path + ".20300101T000000Z.gz", with: [])
    try journal.append((0..<10).map { numbered($0) }, rotateSize: 500)
    #expect(JournalFiles(journal.path).rotated == [journal.path + ".20300101T000001Z"])
}

@Test func aLinkedJournalRotatesBesideItsTarget() throws {
    let journal = try Scratch()
    try FileManager.default.createSymbolicLink(atPath: journal.path, withDestinationPath: "disk/real.log")
    let records = (0..<10).map { numbered($0) }
    try journal.append(records, rotateSize: 500)
    #expect(try Files.names(in: journal.folder + "/disk") == ["real.log", "real.log.20261225T081411Z"])
    #expect(try journal.forwards().records == records)
}

@Test(arguments: [0, 1, 3]) func keepDeletesOldFilesButNoTagOrStranger(keep: Int) throws {
    let journal = try Scratch()
    try Files.replace(journal.path + ".backup", with: [])
    let tags = ["kept", "removed", "renamed"].map(makeTag)
    var renamed = tags[2]
    renamed.name = "new name"
    let changes = [tags[1].record(.remove, at: christmas), renamed.record(.rename, at: christmas, oldName: "renamed")]
    let filler = (0..<40).map { numbered($0) }
    let added = tags.map { $0.record(.add, at: christmas) }
    let records = Array([added, Array(filler.prefix(10)), changes, filler].joined())
    try journal.append(records, rotateSize: 500, keep: keep)
    #expect(JournalFiles(journal.path).rotated.count == keep)
    #expect(Files.exists(journal.path + ".backup"))
    #expect(try TagBook(journal: journal.path).tags.sorted { $0.name < $1.name } == [tags[0], renamed])
    #expect(try journal.backwards().last == filler.last)
}

@Test func aTagIsNotAPosition() throws {
    let journal = try Scratch()
    let tag = makeTag("camp").record(.add, at: christmas.advanced(by: .milliseconds(61_500)))
    #expect(tag.timestamp("fix_time") == christmas)
    try journal.append([numbered(0), tag, numbered(1, event: "visit")])
    #expect(try JournalEnd(journal.path).lastPositionRecord == numbered(0))
}

@Test func recordsAreWrittenBetweenTheSlicesOfAScanAndATagRemovedMeanwhileStaysRemoved() throws {
    let journal = try Scratch()
    let tags = ["kept", "removed"].map(makeTag)
    try journal.append(tags.map { $0.record(.add, at: christmas) } + (0..<1000).map { numbered($0) })
    var writer = JournalWriter(JournalSettings(path: journal.path, rotateSize: 50_000, keep: 0), pruningTime: .zero)
    var lines = PendingLines([numbered(1000), tags[1].record(.remove, at: christmas)])
    try writer.write(&lines)
    #expect(lines.entries.isEmpty && writer.isPruning && JournalFiles(journal.path).rotated.count == 1)
    for _ in 0..<100 where writer.isPruning { try writer.write(&lines) }
    #expect(!writer.isPruning && JournalFiles(journal.path).rotated.isEmpty)
    #expect(try TagBook(journal: journal.path).tags == [tags[0]])
}

private let guessed: [(String.Encoding, String)] = [
    (.windowsCP1252, "WINDOWS-1252"), (.utf16LittleEndian, "UTF-16LE"), (.utf16BigEndian, "UTF-16BE"),
]

@Test(arguments: guessed)
func whatTheFirstReleaseGuessedIsNamedAndAnUpgradeConvertsIt(encoding: String.Encoding, name: String) throws {
    var records = (0..<4000).map { numbered($0) }
    records[7]["name"] = .text("Städtle")
    records[3999]["name"] = .text("上海")
    let lines = records.enumerated().map { $1.line($0 % 2 == 0 ? .text : .json) + "\n" }
    // The first release went on in UTF-16 where it found that, and otherwise in UTF-8.
    let original =
        saved(lines.dropLast().joined(), as: encoding)
        + saved(lines[3999], as: encoding == .windowsCP1252 ? .utf8 : encoding)
    let journal = try Scratch(original)
    let problem = try #require(JournalReader.findEncodingProblem(in: journal.path))
    #expect(
        problem.hasPrefix(encoding == .windowsCP1252 ? "Line 8 " : "Line 1 ") && problem.hasSuffix("as UTF-8."))

    let copy = try #require(try EncodingUpgrade.convert(journal.path))
    #expect(try Files.read(copy, limit: .max) == original)
    #expect(try journal.forwards() == (records, []))
    #expect(try journal.backwards() == records)
    #expect(try EncodingUpgrade.convert(journal.path) == nil)
}
