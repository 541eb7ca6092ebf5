import PinfixLinux
import PinfixRecords
import Testing

@testable import PinfixJournal

private func line(_ number: Int) -> ArraySlice<UInt8> { ArraySlice(numbered(number).line(.text).utf8) }

/// The service may write any number of the records between its answer and the reading of the journal.
@Test(arguments: 1...6) func aRecordThatIsWrittenMeanwhileIsReadAndCopiedOnce(stored: Int) throws {
    let scratch = try Scratch((0..<stored).flatMap { line($0) + [UInt8(ascii: "\n")] })
    let waiting = WaitingRecords(lines: (1..<5).map(line), journal: FileLocation(scratch.path).path, holder: "memory")
    let expected = (0..<max(stored, 5)).map { numbered($0) }
    var reader = try JournalReader(scratch.path, waiting: waiting)
    var read: [Record] = []
    while case .record(let record)? = try reader.next() { read.append(record) }
    #expect(read == expected)
    try waiting.append(toJournal: scratch.path)
    #expect(try scratch.backwards() == expected)
}
