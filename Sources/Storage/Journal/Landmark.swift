import Geo
import PinfixLinux
import PinfixLocation
import PinfixRecords

/// A record whose date and time came from the receiver, and its place in a file. Only landmarks guide a search by time.
///
/// The other records are no guide. An unset clock gives any date, and a tag, a visit or a warning may be written some
/// time after the moment that it states.
struct Landmark {
    /// The receiver's time may go back by this much, as when it learns the leap seconds, and still count as in order.
    static let tolerance: Duration = .seconds(60)

    var time: Timestamp
    /// Where its line begins.
    var offset: Int
    /// Whether the writer has marked it, because the receiver's time went back at or before it in this file.
    var isRewound: Bool

    /// Finds the last landmark whose line ends before the offset `end`. It looks back about `reach` bytes at most.
    static func last(in file: File, before end: Int, reach: Int = .max) throws(Failure) -> Landmark? {
        var lines = BackwardLines(file, before: end)
        while let line = try lines.previous(), end - line.offset <= reach {
            guard line.isEnded, case .record(let record, _) = JournalLine(line.bytes, isEnded: true) else { continue }
            if record.isLandmark {
                return Landmark(time: record.time, offset: line.offset, isRewound: record.isRewound)
            }
        }
        return nil
    }

    /// Whether a landmark with the time `next` may follow one with the time `previous` in a file that is in order.
    static func isInOrder(_ previous: Timestamp, _ next: Timestamp) -> Bool {
        previous.elapsed(since: next) <= tolerance
    }
}

extension Record {
    var isLandmark: Bool { time.date != nil && (locatesReceiver || name == .heading) && !isClockUnsynced }
}
