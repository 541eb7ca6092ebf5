import Foundation
import PinfixHistory
import PinfixJournal
import PinfixLocation
import Testing

private let line = "08:14:03Z stopped"

private func littleEndian(_ units: [UInt16]) -> [UInt8] { units.flatMap { [UInt8($0 & 0xFF), UInt8($0 >> 8)] } }

private let oddFiles: [(bytes: [UInt8], records: Int)] = [
    (Array("a\0b\0\n\(line)\n".utf8), 1),
    (Array("\u{FEFF}\u{FEFF}\(line)\n".utf8), 1),
    (littleEndian([0xFEFF] + Array(line.utf16) + [0xD800, 0x0A]), 0),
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
