import Geo
import PinfixLocation
import PinfixText

// Turns a record back into its event. People edit journals, so a key that is missing or has an unknown value loses
// only that detail, wherever the event still means something without it.

extension Event {
    /// Returns nil if this release does not know the record's event, or if the record lacks what the event is about:
    /// the coordinates of a place, the name of a tag or of an alarm's region, or both angles of a heading.
    package init?(_ record: Record) {
        guard let kind = Kind(record) else { return nil }
        self.init(kind, at: record.time, isClockUnsynced: record["clock"] != nil)
    }
}

extension Event.Kind {
    fileprivate init?(_ record: Record) {
        guard let name = record.name, let kind = Self.decode(record, named: name) else { return nil }
        self = kind
    }

    private static func decode(_ record: Record, named name: Event.Name) -> Event.Kind? {
        switch name {
        case .searching: .searching(record.word("trigger"))
        case .tracking: .tracking(record.word("trigger"), record.word("mode"))
        case .stopped: .stopped
        case .fix: Place(record).map { .fix($0, reason: record.word("reason"), took: record.seconds("took_s")) }
        case .position: Place(record).map(Self.position)
        case .found: Place(record).map(Self.found)
        case .paused: Place(record).map(Self.paused)
        case .resumed: Place(record).map(Self.resumed)
        case .visit: Place(record).map { .visit($0, Stay(record)) }
        case .enter: crossing(.enter, in: record)
        case .exit: crossing(.exit, in: record)
        case .inside: crossing(.inside, in: record)
        case .alarm: Alarm(record).map { .alarm(.raised, $0) }
        case .silenced: Alarm(record).map { .alarm(.silenced, $0) }
        case .cleared: Alarm(record).map { .alarm(.cleared, $0) }
        case .heading: Heading(record).map(Self.heading)
        case .tag: tag(in: record)
        case .error: .error(Problem(record))
        case .lost: .lost(Problem(record))
        case .warning: .warning(Problem(record))
        }
    }

    /// A crossing that names no region still says where the receiver was, so it is read as a position.
    private static func crossing(_ change: RegionChange, in record: Record) -> Event.Kind? {
        guard let place = Place(record) else { return nil }
        guard let region = Region(record) else { return .position(place) }
        return .region(change, region, place)
    }

    private static func tag(in record: Record) -> Event.Kind? {
        guard let name = record.text("name") else { return nil }
        let action: Tag.Action = record.word("action") ?? .add
        // The record of a removal has no coordinates, and nothing reads those of its tag.
        guard record.coordinate != nil || action == .remove else { return nil }
        let place = Place(record, at: record.coordinate ?? .unstated)
        var tag = Tag(name: name, on: place, at: record.timestamp("fix_time") ?? record.time)
        tag.note = record.text("note")
        tag.category = record.text("category")
        tag.isStale = record["stale"] == .flag(true)
        return .tag(tag, action, oldName: record.text("old_name"))
    }
}

extension Record {
    /// Returns nil if the key is missing, or if its value is not one of the words of `Word`.
    fileprivate func word<Word: RawRepresentable<String>>(_ key: String) -> Word? { text(key).flatMap(Word.init) }
}

extension Coordinate {
    /// Stands in where a type needs a coordinate and the record has none.
    fileprivate static let unstated: Coordinate = Coordinate(latitude: 0, longitude: 0)!
}

extension Place {
    fileprivate init?(_ record: Record) {
        guard let coordinate = record.coordinate else { return nil }
        self.init(record, at: coordinate)
    }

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
        let uptime = record.seconds("uptime_s")
        var position = Position(
            fix: fix, accuracy: record.number("accuracy_m").map(Metres.init), heading: Heading(record),
            receivedAt: Instant(sinceStart: uptime ?? .zero))
        position.regions = (record.text("regions") ?? "").unicodeScalars.split(separator: ",").map {
            String($0).trimmed
        }
        position.regionsOmitted = Int(Int32(clamping: max(record.integer("regions_omitted") ?? 0, 0)))
        self.init(position, address: record.address, boot: uptime == nil ? nil : record.text("boot"))
    }
}

extension Heading {
    fileprivate init?(_ record: Record) {
        let trueNorth = record.number("heading_deg").map { Degrees($0) }
        let magnetic = record.number("heading_magnetic_deg").map { Degrees($0) }
        guard trueNorth != nil || magnetic != nil else { return nil }
        self.init(trueNorth: trueNorth, magnetic: magnetic, source: record.word("heading_source") ?? .course)
    }
}

extension Stay {
    /// A key that is missing is worked out from the others.
    fileprivate init(_ record: Record) {
        let statedDuration = record.seconds("duration_s")
        let departure = record.timestamp("departure") ?? record.time
        let arrival = record.timestamp("arrival") ?? departure.advanced(by: .zero - (statedDuration ?? .zero))
        self.init(arrival: arrival, departure: departure, duration: statedDuration ?? departure.elapsed(since: arrival))
    }
}

extension Region {
    /// If the record names a region but does not state its circle, the radius is 0.
    fileprivate init?(_ record: Record) {
        guard let name = record.text("region") else { return nil }
        self = record.region ?? Region(name: name, centre: .unstated, radius: Metres(0))
        isWatched = record["watch"] == .flag(true)
    }
}

extension Alarm {
    fileprivate init?(_ record: Record) {
        guard let region = Region(record) else { return nil }
        self.init(record.word("code") ?? .unknown, region: region)
    }
}

extension Problem {
    /// A record with no message gets its code as the message.
    fileprivate init(_ record: Record) {
        let message = record.text("message") ?? record.text("code") ?? ""
        self.init(record.word("code") ?? .unknown, message, count: record.integer("count"))
    }
}
