import Geo
import PinfixLocation
import PinfixText

// The form that an event takes on the disk and on the socket, and the way back from it.

extension Record {
    package init(_ event: Event) {
        self.init(time: event.time, event: event.name.rawValue)
        var place = event.place
        if case .visit(let visited, _) = event.kind { place = visited }
        if let position = place?.position {
            add(position.fix, accuracy: position.accuracy, address: place?.address)
            if let heading = position.heading { add(heading) }
            addRegions(of: position)
        }
        switch event.kind {
        case .searching(let trigger): self["trigger"] = trigger.map { .word($0.rawValue) }
        case .tracking(let trigger, let mode):
            self["trigger"] = trigger.map { .word($0.rawValue) }
            self["mode"] = mode.map { .word($0.rawValue) }
        case .fix(_, let reason, let took):
            self["reason"] = reason.map { .word($0.rawValue) }
            self["took_s"] = .rounded(took?.inSeconds, decimals: 1)
        case .visit(_, let stay):
            self["arrival"] = .time(stay.arrival)
            self["departure"] = .time(stay.departure)
            self["duration_s"] = .rounded(stay.duration.inSeconds, decimals: 0)
        case .region(_, let region, _): add(region)
        case .alarm(let change, let alarm):
            self["code"] = .word(alarm.cause.rawValue)
            add(alarm.region)
            if change == .raised { self["message"] = .text(alarm.cause.message) }
        case .error(let problem), .lost(let problem), .warning(let problem): add(problem)
        case .heading(let heading): add(heading)
        case .tag(let tag, let action, let oldName): self = tag.record(action, at: time, oldName: oldName)
        case .stopped, .position, .found, .paused, .resumed: break
        }
        if event.isClockUnsynced { self["clock"] = .word("unsynced") }
        guard let place else { return }
        if let boot = place.boot {
            self["boot"] = .word(boot)
            self["uptime_s"] = .rounded(place.position.receivedAt.sinceStart.inSeconds, decimals: 1)
        }
        addCorrections(of: place.position.fix)
    }

    /// A record at the fix's own time, with the keys of a fix.
    package init(event: String, fix: Fix, accuracy: Metres?, address: Address?) {
        self.init(time: fix.time, event: event)
        add(fix, accuracy: accuracy, address: address)
        addCorrections(of: fix)
    }

    /// These come last, so that the keys of the first release keep their places in a line.
    private mutating func addCorrections(of fix: Fix) {
        if let correction = fix.correction { appendNew("quality", .word(correction.rawValue)) }
        if let rollover = fix.rollover { appendNew("rollover", .word(rollover.rawValue)) }
    }

    private mutating func add(_ fix: Fix, accuracy: Metres?, address: Address?) {
        fields.reserveCapacity(address == nil ? 10 : 28)
        appendNew("lat", .degrees(fix.coordinate.latitude))
        appendNew("lon", .degrees(fix.coordinate.longitude))
        appendNew("accuracy_m", .rounded(accuracy?.value, decimals: 4))
        if let address { add(address) }
        appendNew("alt_m", .rounded(fix.altitude?.value, decimals: 3))
        if let hdop = fix.hdop, hdop > 0, hdop < 99 { appendNew("hdop", .rounded(hdop, decimals: 4)) }
        if let count = fix.satellitesUsed, count > 0 { appendNew("sats", .integer(count)) }
        appendNew("speed_mps", .rounded(fix.metresPerSecond, decimals: 4))
        appendNew("course_deg", .rounded(fix.course?.value, decimals: 3))
        appendNew("receiver_accuracy_m", .rounded(fix.receiverAccuracy?.value, decimals: 3))
    }

    package mutating func add(_ problem: Problem) {
        self["code"] = .word(problem.code.rawValue)
        self["message"] = .text(problem.message)
        self["count"] = problem.count.map(Value.integer)
    }

    private mutating func add(_ heading: Heading) {
        // Rounding must not turn 359.999 into 360.
        func value(_ angle: Degrees?) -> Value? {
            .rounded(angle.map { Degrees(($0.value * 100).rounded() / 100).normalized.value }, decimals: 2)
        }
        self["heading_deg"] = value(heading.trueNorth)
        self["heading_magnetic_deg"] = value(heading.magnetic)
        self["heading_source"] = .word(heading.source.rawValue)
    }

    /// Sets `lat` and `lon`.
    package mutating func add(_ coordinate: Coordinate) {
        self["lat"] = .degrees(coordinate.latitude)
        self["lon"] = .degrees(coordinate.longitude)
    }
}

extension Tag {
    package func record(_ action: Action, at time: Timestamp, oldName: String? = nil) -> Record {
        var record = Record(time: time, event: "tag")
        record["action"] = .word(action.rawValue)
        record["name"] = .text(name)
        record["old_name"] = .nonEmpty(oldName)
        guard action != .remove else { return record }
        record["note"] = .nonEmpty(note)
        record["category"] = .nonEmpty(category)
        record.add(coordinate)
        record["accuracy_m"] = .rounded(accuracy?.value, decimals: 4)
        if let address { record.add(address) }
        record["alt_m"] = .rounded(altitude?.value, decimals: 3)
        record["fix_time"] = .time(fixTime)
        if isStale { record["stale"] = .flag(true) }
        return record
    }
}
