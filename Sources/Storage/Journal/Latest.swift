import PinfixLocation
import PinfixRecords

/// What `latest.json` says: the newest position, and the most urgent alarm in force.
package struct Latest {
    /// The newest event with a position. Until there has been one, it is the newest event about an alarm.
    private var event: Event?
    private var alarms: [(alarm: Alarm, isSilenced: Bool)] = []

    package init(position: Event?) { event = position }

    /// Nil if there is nothing to say yet.
    package var record: Record? {
        guard let event else { return nil }
        var record = Record(event)
        let mostUrgent = alarms.max { Self.urgency($0) < Self.urgency($1) }
        if let mostUrgent { record.addKeys(ofAlarm: mostUrgent.alarm, isSilenced: mostUrgent.isSilenced) }
        return record
    }

    /// Returns whether the event has changed `record`.
    package mutating func take(_ new: Event) -> Bool {
        if new.place != nil {
            event = new
            return true
        }
        guard case .alarm(let change, let alarm) = new.kind else { return false }
        alarms.removeAll { $0.alarm.region == alarm.region }
        if change != .cleared { alarms.append((alarm, isSilenced: change == .silenced)) }
        if event?.place == nil { event = new }
        return true
    }

    private static func urgency(_ entry: (alarm: Alarm, isSilenced: Bool)) -> Int {
        WatchState.alarm(entry.alarm.cause, isSilenced: entry.isSilenced).urgency
    }
}
