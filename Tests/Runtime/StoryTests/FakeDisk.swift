import PinfixDaemon
import PinfixLinux
import PinfixRecords

/// A journal on a disk that a story may break.
final class FakeDisk: RecordStore {
    var works = true
    var waiting: [Record] = []
    private(set) var written: [Record] = []
    /// Every record that was handed over, until the referee takes it.
    var unread: [Record] = []
    var lastWriteFailed = false

    private let sabotage: Sabotage?

    init(sabotage: Sabotage?) { self.sabotage = sabotage }

    var isHalfFull: Bool { waiting.count >= 16 }

    func enqueue(_ record: Record) {
        let copies = record.event != "fix" ? 1 : sabotage == .lostOutcome ? 0 : sabotage == .doubledOutcome ? 2 : 1
        for _ in 0..<copies {
            waiting.append(record)
            unread.append(record)
        }
    }

    func flush() throws(Failure) {
        if !works, sabotage == .lyingDisk { return }
        lastWriteFailed = !works
        guard works else { throw Failure(.inputOutput, "The disk is full.") }
        written += waiting
        waiting = []
    }
}
