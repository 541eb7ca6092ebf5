import Geo
import PinfixLinux
import PinfixRecords
import PinfixText

/// Watches the landmarks that are appended to one file, and marks them once the receiver's time has gone back.
///
/// The mark is the key `rewound=yes` on that landmark and on each later one in the file. A search therefore finds it
/// at the file's end. It is part of the record, so a copy of the file has it, and no power cut can separate the two.
struct TimeOrder {
    private var latest: Timestamp?
    private var hasGoneBack: Bool

    /// Takes up the state that the last landmark in the file shows, whichever program wrote it.
    init(endOf file: File) throws(Failure) {
        let last = try Landmark.last(in: file, before: try file.status().size)
        latest = last?.time
        hasGoneBack = last?.isRewound ?? false
    }

    /// Returns the line to append for `entry`, with the mark if it needs one.
    mutating func line(for entry: PendingLines.Entry) -> [UInt8] {
        guard entry.isLandmark else { return entry.bytes }
        let previous = latest ?? entry.time
        if entry.time.elapsed(since: previous) >= .zero { latest = entry.time }
        if !Landmark.isInOrder(previous, entry.time) { hasGoneBack = true }
        guard hasGoneBack, case .record(var record, let format) = JournalLine(entry.bytes.dropLast(), isEnded: true)
        else { return entry.bytes }
        record.markRewound()
        var buffer = TextBuffer()
        record.append(to: &buffer, format: format)
        return buffer.bytes
    }
}
