import Foundation
import PinfixJournal
import PinfixRecords
import Testing

@Test(arguments: [
    ("08:14:03Z lost time=soon event=fix a=1", "08:14:03Z lost a=1"),
    ("08:14:03Z lost a=999999999999999.9", "08:14:03Z lost a=1000000000000000"),
    ("08:14:03Z lost a=123456789.123456789", "08:14:03Z lost a=123456789.123457"),
    ("08:14:03Z lost lat=47.139300000000001", "08:14:03Z lost lat=47.1393"),
    ("0001-01-01T01:00+01:00 lost", "0001-01-01T00:00:00Z lost"),
])
func whateverIsReadCanBeWrittenAndReadAgain(line: String, expected: String) throws {
    let record = try Record(parsing: line)
    for format in RecordFormat.allCases { #expect(try Record(parsing: record.line(format)).line(.text) == expected) }
}

@Test(arguments: ["0001-01-01T00:59+01:00", "9999-12-31T23:00-01:00"])
func anOffsetCannotLeaveTheCalendar(time: String) {
    #expect(throws: RecordDamage.badTime) { try Record(parsing: time + " lost") }
}

private let line = "08:14:03Z stopped"

private func littleEndian(_ units: [UInt16]) -> [UInt8] { units.flatMap { [UInt8($0 & 0xFF), UInt8($0 >> 8)] } }

private let oddFiles: [(bytes: [UInt8], records: Int)] = [
    (Array("a\0b\0\n\(line)\n".utf8), 1),
    (Array("\u{FEFF}\u{FEFF}\(line)\n".utf8), 1),
    (littleEndian(Array(line.utf16) + [0xD800, 0x0A]), 0),
]

@Test(arguments: oddFiles)
func bothReadersAgreeOnOddEncodings(bytes: [UInt8], records: Int) throws {
    let journal = try Scratch(bytes)
    #expect(try journal.forwards().records.count == records)
    #expect(try journal.backwards().count == records)
}

@Test func aTagWhoseEventIsEscapedIsFound() throws {
    let journal = try Scratch(Array(#"{"time":"08:14:03Z","event":"t\u0061g","name":"x","lat":1,"lon":2}"#.utf8))
    #expect(try TagBook(journal: journal.path).tags.map(\.name) == ["x"])
}
