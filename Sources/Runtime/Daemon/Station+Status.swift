import Geo
import PinfixReceiver

extension Station {
    /// The state in one word.
    package var state: String {
        if writeFailure != nil { return "error" }
        return switch locator.phase {
        case .idle: "idle"
        case .searching: "searching"
        case .done: "done"
        case .failed: "error"
        case .tracking: "tracking"
        case .lost: "lost"
        case .paused: "paused"
        }
    }

    /// What most needs mending, if anything.
    var lastingProblem: Problem? {
        writeFailure.map { Problem(code: "journal", $0) } ?? problem
            ?? settingsFailure.map { Problem(code: "settings", $0) }
    }

    /// Why the open port gives no NMEA yet. It is no error until the search has ended.
    private var hindrance: Diagnosis? { locator.wantsReceiver || session.isWatched ? source.diagnosis : nil }

    package func status(at now: Instant) -> Status {
        let time = source.time(at: now)
        let satellites = source.satellites
        var keys: Scribe.Keys = [("state", .word(state)), ("mode", .word(settings.mode.rawValue))]
        keys += lastingProblem?.keys ?? []
        keys += [
            ("waiting", .nonEmpty(hindrance?.failure.message)), ("waiting_port", .nonEmpty(hindrance?.port)),
            ("device", .nonEmpty(source.link?.path)),
            ("baud", source.link.map { .integer($0.baud) }),
            ("sats_heard", satellites.isEmpty ? nil : .integer(satellites.filter { $0.strength > 0 }.count)),
            ("next_search_s", .rounded(locator.nextWake.map { ($0 - time).inSeconds }, decimals: 0)),
        ]
        var position = showsLastPosition ? lastPosition : nil
        if var latest = locator.latest, isRunning {
            latest.regions = locator.isTracking ? locator.regionsInside : []
            position = scribe.record("position", of: latest)
        }
        position?.addAge(at: now, system: scribe.clock.system)
        return Status(scribe.record("status", at: time, keys: keys), position: position, satellites: satellites)
    }
}
