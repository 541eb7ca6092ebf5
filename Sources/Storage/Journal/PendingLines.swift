import Geo
import PinfixRecords
import PinfixText

/// Records that wait for the disk, in order and in bounded memory.
struct PendingLines {
    struct Entry {
        var time: Timestamp
        var bytes: [UInt8]
        var isRoutine: Bool
    }

    static let byteLimit: Int = 512 << 10

    private(set) var entries: [Entry] = []
    private(set) var byteCount: Int = 0
    /// How many records were given up since that was last reported.
    var dropped: Int = 0

    /// Makes room by dropping the oldest positions and headings, and other events only when there are none.
    mutating func append(_ record: Record, format: RecordFormat) {
        var buffer = TextBuffer()
        record.append(to: &buffer, format: format)
        // A grown array has spare room, which the limit would not count.
        let bytes = buffer.bytes.map { $0 }
        while !entries.isEmpty, byteCount + bytes.count > Self.byteLimit {
            byteCount -= entries.remove(at: entries.firstIndex { $0.isRoutine } ?? 0).bytes.count
            dropped += 1
        }
        entries.append(Entry(time: record.time, bytes: bytes, isRoutine: record.isRoutine))
        byteCount += bytes.count
    }

    /// How many entries it takes to fill `room` bytes: at least one.
    func count(filling room: Int) -> Int {
        var total = 0
        for (index, entry) in entries.enumerated() {
            total += entry.bytes.count
            if total >= room { return index + 1 }
        }
        return entries.count
    }

    mutating func removeFirst(_ count: Int) {
        for entry in entries.prefix(count) { byteCount -= entry.bytes.count }
        entries.removeFirst(count)
    }
}
