import Geo
import PinfixLocation
import PinfixRecords

/// Words what the locator reports as records.
struct Scribe {
    var clock: RecordClock
    var addresses: AddressBook
    var regions: [Region]
    var isLive: Bool

    /// `problem` explains a failure or a loss.
    func record(for report: Report, at now: Instant, problem: Problem?) -> Record {
        switch report {
        case .searching(let trigger):
            return record("searching", at: now, keys: [("trigger", .word(trigger.rawValue))])
        case .tracking(let trigger, let mode):
            let keys: Keys = [("trigger", .word(trigger.rawValue)), ("mode", .word(mode.rawValue))]
            return record("tracking", at: now, keys: keys)
        case .stopped: return record("stopped", at: now)
        case .failed: return notice("error", problem, at: now)
        case .lost: return notice("lost", problem, at: now)
        case .fix(let position, let reason, let took):
            let keys: Keys = [("reason", .word(reason.rawValue)), ("took_s", .rounded(took.inSeconds, decimals: 1))]
            return record("fix", of: position, keys: keys)
        case .position(let position): return record("position", of: position)
        case .found(let position): return record("found", of: position)
        case .paused(let position): return record("paused", of: position)
        case .resumed(let position): return record("resumed", of: position)
        case .visit(let place, let arrival, let departure):
            let keys: Keys = [
                ("arrival", .time(isLive ? clock.dated(arrival) : arrival)),
                ("departure", .time(isLive ? clock.dated(departure) : departure)),
                ("duration_s", .rounded(departure.elapsed(since: arrival).inSeconds, decimals: 0)),
            ]
            return record("visit", of: place, keys: keys)
        case .region(let change, let name, let position):
            return record(change.rawValue, of: position, keys: keys(forRegion: name))
        case .heading(let heading, let time):
            var turn = clock.record("heading", at: now, stated: time, isLive: isLive)
            turn.add(heading)
            return turn
        }
    }

    func notice(_ event: String, _ problem: Problem?, at now: Instant) -> Record {
        record(event, at: now, keys: problem?.keys ?? [])
    }

    typealias Keys = [(String, Record.Value?)]

    func record(_ event: String, at now: Instant, keys: Keys = []) -> Record {
        var record = clock.record(event, at: now, isLive: isLive)
        // What happened comes before how well its time is known.
        let doubt = record["clock"]
        record["clock"] = nil
        for (key, value) in keys { record[key] = value }
        record["clock"] = doubt
        return record
    }

    func record(_ event: String, of position: Position, keys: Keys = []) -> Record {
        // A weak fix with no HDOP is still known to be poor.
        let doubt = position.accuracy ?? (position.fix.isWeak ? Metres(100) : nil)
        let address = addresses.address(of: position.fix.coordinate, accuracy: doubt)
        var record = Record(event: event, fix: position.fix, accuracy: position.accuracy, address: address)
        if let heading = position.heading { record.add(heading) }
        record["regions"] = .nonEmpty(position.regions.joined(separator: ", "))
        for (key, value) in keys { record[key] = value }
        guard isLive else { return record }
        clock.supplyDate(to: &record)
        record["boot"] = clock.system.bootID.map(Record.Value.word)
        record["uptime_s"] = .rounded(position.receivedAt.sinceStart.inSeconds, decimals: 1)
        return record
    }

    private func keys(forRegion name: String) -> Keys {
        guard let region = regions.first(where: { $0.name == name }) else { return [("region", .text(name))] }
        return [
            ("region", .text(name)), ("region_lat", .degrees(region.centre.latitude)),
            ("region_lon", .degrees(region.centre.longitude)),
            ("region_radius_m", .rounded(region.radius.value, decimals: 1)),
        ]
    }
}

extension Record {
    fileprivate mutating func add(_ heading: Heading) {
        // Rounding must not turn 359.999 into 360.
        func value(_ angle: Degrees?) -> Value? {
            .rounded(angle.map { Degrees(($0.value * 100).rounded() / 100).normalized.value }, decimals: 2)
        }
        self["heading_deg"] = value(heading.trueNorth)
        self["heading_magnetic_deg"] = value(heading.magnetic)
        self["heading_source"] = .word(heading.source.rawValue)
    }
}
