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
        case .searching(let trigger): self["trigger"] = .word(trigger.rawValue)
        case .tracking(let trigger, let mode):
            self["trigger"] = .word(trigger.rawValue)
            self["mode"] = .word(mode.rawValue)
        case .fix(_, let reason, let took):
            self["reason"] = .word(reason.rawValue)
            self["took_s"] = .rounded(took.inSeconds, decimals: 1)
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

extension Event {
    /// The tag or the receiver's place that a record states. Other events are never read back.
    package init?(_ record: Record) {
        guard let kind = record.name == .tag ? Self.tag(in: record) : Self.location(in: record) else { return nil }
        self.init(kind, at: record.time, isClockUnsynced: record["clock"] != nil)
    }

    private static func tag(in record: Record) -> Kind? {
        let action = record.text("action").flatMap(Tag.Action.init) ?? .add
        // A removal has no place, and needs none.
        let nowhere = action == .remove ? Coordinate(latitude: 0, longitude: 0) : nil
        guard let name = record.text("name"), let coordinate = record.coordinate ?? nowhere else { return nil }
        var tag = Tag(name: name, on: Place(record, at: coordinate), at: record.timestamp("fix_time") ?? record.time)
        tag.note = record.text("note")
        tag.category = record.text("category")
        tag.isStale = record["stale"] == .flag(true)
        return .tag(tag, action, oldName: record.text("old_name"))
    }

    private static func location(in record: Record) -> Kind? {
        guard record.locatesReceiver, let coordinate = record.coordinate else { return nil }
        let place = Place(record, at: coordinate)
        if let reason = record.text("reason").flatMap(EndReason.init), let took = record.seconds("took_s") {
            return .fix(place, reason: reason, took: took)
        }
        guard let region = record.region else { return .position(place) }
        return .region(RegionChange(rawValue: record.event) ?? .inside, region, place)
    }
}

extension Place {
    fileprivate init(_ record: Record, at coordinate: Coordinate) {
        var fix = Fix(coordinate: coordinate, time: record.time)
        fix.altitude = record.number("alt_m").map(Metres.init)
        fix.hdop = record.number("hdop")
        fix.satellitesUsed = record.integer("sats")
        fix.metresPerSecond = record.number("speed_mps")
        fix.course = record.number("course_deg").map { Degrees($0) }
        fix.receiverAccuracy = record.number("receiver_accuracy_m").map(Metres.init)
        fix.correction = record.text("quality").flatMap(Fix.Correction.init)
        fix.rollover = record.text("rollover").flatMap(Fix.Rollover.init)
        let heading = record.text("heading_source").flatMap(Heading.Source.init).map { source in
            Heading(
                trueNorth: record.number("heading_deg").map { Degrees($0) },
                magnetic: record.number("heading_magnetic_deg").map { Degrees($0) }, source: source)
        }
        let uptime = record.seconds("uptime_s")
        var position = Position(
            fix: fix, accuracy: record.number("accuracy_m").map(Metres.init), heading: heading,
            receivedAt: Instant(sinceStart: uptime ?? .zero))
        position.regions = (record.text("regions") ?? "").unicodeScalars.split(separator: ",").map {
            String($0).trimmed
        }
        position.regionsOmitted = Int(Int32(clamping: max(record.integer("regions_omitted") ?? 0, 0)))
        self.init(position, address: record.address, boot: uptime == nil ? nil : record.text("boot"))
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
