import Geo
import PinfixLocation
import PinfixRecords
import PinfixText

/// The lines that wait to be written to the journal, in order.
package struct PendingLines: Sendable {
    struct Entry {
        /// With its line end.
        var bytes: [UInt8]
        var time: Timestamp
        var isClockUnsynced: Bool
        var name: Event.Name?
        var isLandmark: Bool
        var fixNumber: Int?
        /// The lines of `where.txt` that are written with it.
        var readable: [ReadableLine]

        init(_ record: Record, event: Event?, readable: [ReadableLine], format: RecordFormat) {
            var buffer = TextBuffer()
            record.append(to: &buffer, format: format)
            // `map` makes a copy with no spare capacity, so that `byteLimit` bounds the memory that is really used.
            bytes = buffer.bytes.map { $0 }
            time = record.time
            isClockUnsynced = record.isClockUnsynced
            name = record.name
            isLandmark = record.isLandmark
            fixNumber = event?.fixNumber
            self.readable = readable
        }

        var isRoutine: Bool { name?.isRoutine == true }

        /// Makes an event with this entry's time. The writer has no clock, so it dates its warnings this way.
        func simultaneousEvent(_ kind: Event.Kind) -> Event { Event(kind, at: time, isClockUnsynced: isClockUnsynced) }
    }

    /// How many bytes may wait while the journal cannot be written.
    static let byteLimit: Int = 512 << 10
    /// More than can ever be unwritten at once: `byteLimit` in a write that hangs, as much again behind it, and what
    /// came before the write was known to have failed.
    package static let mostBytesUnwritten: Int = 8 * byteLimit

    private(set) var entries: [Entry] = []
    private(set) var byteCount: Int = 0
    /// How many records `trim` has dropped since a warning about that was last written.
    var dropped: Int = 0
    /// Where the entries that a write has removed now are, if the settings ask for that.
    var stored: [StoredLine] = []
    /// Lines of `where.txt` that were held back, and whose records have been written already.
    var lateReadable: [ReadableLine] = []
    /// The `RescueFiles` that some of the entries came from. They are deleted once all the entries are written.
    var rescueFiles: [String] = []

    package init() {}

    mutating func append(_ event: Event, readable: [ReadableLine], format: RecordFormat) {
        append(Entry(Record(event), event: event, readable: readable, format: format))
    }

    /// Appends a record that does not come from a track, such as a tag or a warning. It needs no `Digest`.
    package mutating func append(_ record: Record, format: RecordFormat) {
        let event = Event(record)
        let line = event.flatMap { ReadableLine($0) }
        append(Entry(record, event: event, readable: line.map { [$0] } ?? [], format: format))
    }

    mutating func append(_ later: PendingLines) {
        entries += later.entries
        byteCount += later.byteCount
        dropped += later.dropped
        lateReadable += later.lateReadable
        rescueFiles += later.rescueFiles
    }

    /// Drops entries until the rest fit `byteLimit`. The oldest positions and headings go first, and then other events.
    mutating func trim() {
        while byteCount > Self.byteLimit {
            let index = entries.firstIndex { $0.isRoutine } ?? 0
            byteCount -= entries.remove(at: index).bytes.count
            dropped += 1
        }
    }

    /// How many of the first entries it takes to reach `room` bytes, or all of them if they do not.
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

    mutating func append(_ entry: Entry) {
        entries.append(entry)
        byteCount += entry.bytes.count
    }
}
