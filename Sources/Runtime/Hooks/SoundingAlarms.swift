import Geo
import PinfixLocation

/// The alarms that have been raised, and neither silenced nor cleared since.
struct SoundingAlarms {
    /// The newest `alarm` event of each such region, oldest first.
    private(set) var events: [Event] = []

    mutating func take(_ event: Event) {
        guard let region = event.alarmRegion else { return }
        events.removeAll { $0.alarmRegion == region }
        if event.name == .alarm { events.append(event) }
    }
}

extension Event {
    /// The name of the region of an `alarm`, `silenced` or `cleared`. Nil for any other event.
    var alarmRegion: String? {
        if case .alarm(_, let alarm) = kind { alarm.region.name } else { nil }
    }

    /// Whether a hook switches its siren off for this event.
    var endsSound: Bool { name == .silenced || name == .cleared }
}
