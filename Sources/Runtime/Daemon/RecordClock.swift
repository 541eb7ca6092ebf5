import Geo
import PinfixRecords

/// Gives records their time: the receiver's, carried on by the monotonic clock, else the system's.
struct RecordClock {
    let system: SystemTime
    private var anchor: (time: Timestamp, at: Instant)?

    init(system: SystemTime) { self.system = system }

    mutating func set(to time: Timestamp, at instant: Instant) { anchor = (time, instant) }

    /// A record of something that happens at `instant`. Unless that has a time of its own, whole seconds will do.
    func record(_ event: String, at instant: Instant, stated: Timestamp? = nil, isLive: Bool) -> Record {
        var time = stated ?? anchor.map { $0.time.advanced(by: instant - $0.at) } ?? system.wall()
        if stated == nil { time.millisecondOfDay -= time.millisecondOfDay % 1000 }
        var record = Record(time: time, event: event)
        if stated == nil, anchor == nil { markIfUnsynced(&record) }
        if isLive { supplyDate(to: &record) }
        return record
    }

    /// A live receiver that states no date gets the system's.
    func supplyDate(to record: inout Record) {
        guard record.time.date == nil else { return }
        record.time = dated(record.time)
        markIfUnsynced(&record)
    }

    /// `time` on the day that puts it nearest to the system's time, if it has no date of its own.
    func dated(_ time: Timestamp) -> Timestamp {
        guard time.date == nil else { return time }
        let wall = system.wall()
        return wall.advanced(by: time.elapsed(since: wall))
    }

    private func markIfUnsynced(_ record: inout Record) {
        if !system.isSynchronised() { record["clock"] = .word("unsynced") }
    }
}
