import Foundation
import Geo
import PinfixJournal
import PinfixLocation
import PinfixRecords

let christmas = Timestamp(iso8601: "2026-12-25T08:14:03Z")!

/// A record that `number("n")` tells from the others.
func numbered(_ number: Int, event: String = "position") -> Record {
    var record = Record(time: christmas.advanced(by: .seconds(number)), event: event)
    record.add(Coordinate(latitude: 47.13927, longitude: 9.5225)!)
    record["n"] = .integer(number)
    return record
}

/// A journal in a folder of its own, which goes when this does.
final class Scratch {
    let folder = NSTemporaryDirectory() + "/pinfix-journal-" + UUID().uuidString
    var path: String { folder + "/fixes.log" }

    init(_ content: [UInt8]? = nil) throws {
        try FileManager.default.createDirectory(atPath: folder, withIntermediateDirectories: true)
        if let content { try Data(content).write(to: URL(fileURLWithPath: path)) }
    }

    deinit { try? FileManager.default.removeItem(atPath: folder) }

    func bytes() throws -> [UInt8] { Array(try Data(contentsOf: URL(fileURLWithPath: path))) }

    func append(_ records: [Record], format: RecordFormat = .text, rotateSize: Int = 0, keep: Int? = nil) throws {
        var writer = JournalWriter(JournalSettings(path: path, format: format, rotateSize: rotateSize, keep: keep))
        var lines = PendingLines(records, format: format)
        try writer.write(&lines)
    }

    func forwards(from start: Timestamp? = nil) throws -> (records: [Record], damaged: [DamagedLine]) {
        var reader = try JournalReader(path, from: start)
        var result: (records: [Record], damaged: [DamagedLine]) = ([], [])
        while let entry = try reader.next() {
            switch entry {
            case .record(let record): result.records.append(record)
            case .damaged(let line): result.damaged.append(line)
            }
        }
        return result
    }

    /// What the backward reader gives, turned to oldest first.
    func backwards() throws -> [Record] {
        var reader = try BackwardReader(path)
        var records: [Record] = []
        while let record = try reader.next() { records.append(record) }
        return records.reversed()
    }
}

extension PendingLines {
    init(_ records: [Record], format: RecordFormat = .text) {
        self.init()
        for record in records { append(record, format: format) }
    }
}

func makeTag(_ name: String) -> PinfixLocation.Tag {
    PinfixLocation.Tag(name: name, on: Event(numbered(0))!.place!, at: christmas)
}
