import Geo
import PinfixLocation
import PinfixMotion

// Turns a record back into its event. People edit journals, so a key that is missing or has an unknown value loses
// only that detail, wherever the event still means something without it.

extension Event {
    /// How much of a `Place` is read from its record.
    package enum Detail {
        case everything
        /// Only the fix and its accuracy, without the address, heading, regions and boot. That is much quicker,
        /// and is enough for most readers of a whole journal. `Record.addressText` has the address as one line.
        case fixOnly
    }

    /// Returns nil if this release does not know the record's event, or if the record lacks what the event is about:
    /// the coordinates of a place, the name of a tag or of an alarm's region, or both angles of a heading.
    package init?(_ record: Record) { self.init(record, detail: .everything) }

    package init?(_ record: borrowing Record, detail: Detail) {
        guard let kind = Kind.decode(record, detail: detail) else { return nil }
        self.init(kind, at: record.time, isClockUnsynced: record.isClockUnsynced)
    }
}

extension Event.Kind {
    fileprivate static func decode(_ record: Record, detail: Event.Detail) -> Event.Kind? {
        guard let name = record.name else { return nil }
        guard let coordinate = record.coordinate else { return withoutPlace(name, in: record) }
        let place = record.place(at: coordinate, detail: detail)
        return switch name {
        case .fix: .fix(place, reason: record.word(.reason), took: record.seconds(.took), origin: FixOrigin(record))
        case .position: .position(place)
        case .found: .found(place)
        case .paused: .paused(place)
        case .resumed: .resumed(place)
        case .visit: .visit(place, Stay(record))
        case .enter: crossing(.enter, at: place, in: record)
        case .exit: crossing(.exit, at: place, in: record)
        case .inside: crossing(.inside, at: place, in: record)
        default: withoutPlace(name, in: record)
        }
    }

    /// Decodes the events that have no `Place`. Returns nil for the others.
    private static func withoutPlace(_ name: Event.Name, in record: Record) -> Event.Kind? {
        switch name {
        case .fix, .position, .found, .paused, .resumed, .visit, .enter, .exit, .inside: nil
        case .searching: .searching(record.word(.trigger))
        case .tracking: .tracking(record.word(.trigger), record.word(.mode))
        case .stopped: .stopped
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
    private static func crossing(_ change: RegionChange, at place: Place, in record: Record) -> Event.Kind {
        guard let region = Region(record) else { return .position(place) }
        return .region(change, region, place)
    }

    private static func tag(in record: Record) -> Event.Kind? {
        guard let name = record.text(.name) else { return nil }
        let action: Tag.Action = record.word(.action) ?? .add
        // The record of a removal has no coordinates, and nothing reads those of its tag.
        guard record.coordinate != nil || action == .remove else { return nil }
        let place = record.place(at: record.coordinate ?? .unstated, detail: .everything)
        var tag = Tag(name: name, on: place, at: record.timestamp(.fixTime) ?? record.time)
        tag.note = record.text(.note)
        tag.category = record.text(.category)
        tag.isStale = record[.stale] == .flag(true)
        return .tag(tag, action, oldName: record.text(.oldName))
    }
}

extension Coordinate {
    /// Stands in where a type needs a coordinate and the record has none.
    fileprivate static let unstated: Coordinate = Coordinate(latitude: 0, longitude: 0)!
}

// These are methods of the record because an initialiser would copy it, and nearly every record has a place.
extension Record {
    /// What a `position` record says, as `Event.Detail.fixOnly` reads it. Nil for any other record.
    ///
    /// Nearly every record is a position. Making an `Event` of each, only to take it apart again, is slow.
    package var barePosition: Position? {
        guard case .position = name, let coordinate else { return nil }
        return barePosition(at: coordinate)
    }

    /// The position that the record's address is of. Nil if it has no address.
    package var addressedPosition: Position? {
        guard addressText != nil, let coordinate else { return nil }
        return barePosition(at: coordinate)
    }

    fileprivate func place(at coordinate: Coordinate, detail: Event.Detail) -> Place {
        guard detail == .everything else { return Place(barePosition(at: coordinate)) }
        var position = barePosition(at: coordinate)
        position.heading = Heading(self)
        position.regions = regionNames
        // The count is clamped so that adding to it cannot overflow, whatever the record says.
        position.regionsOmitted = Int(UInt32(clamping: integer(.regionsOmitted) ?? 0))
        // A boot is of use only together with the uptime at which the position came.
        let uptime = seconds(.uptime)
        position.receivedAt = Instant(sinceStart: uptime ?? .zero)
        return Place(position, address: address, boot: uptime == nil ? nil : text(.boot))
    }

    /// Reads the fields in one pass instead of searching for each key.
    private func barePosition(at coordinate: Coordinate) -> Position {
        var fix = Fix(coordinate: coordinate, time: time)
        var accuracy: Metres?
        var isAtAnchor = false
        for entry in entries {
            switch entry.key {
            case .accuracy: accuracy = number(in: entry).map(Metres.init)
            case .altitude: fix.altitude = number(in: entry).map(Metres.init)
            case .hdop: fix.hdop = number(in: entry)
            case .sats: fix.satellitesUsed = number(in: entry).flatMap { Int(exactly: $0) }
            case .speed: fix.metresPerSecond = number(in: entry)
            case .course: fix.course = number(in: entry).map { Degrees($0) }
            case .receiverAccuracy: fix.receiverAccuracy = number(in: entry).map(Metres.init)
            case .quality: fix.correction = word(.quality)
            case .rollover: fix.rollover = word(.rollover)
            case .atAnchor: isAtAnchor = entry.value == .flag(true)
            default: break
            }
        }
        return Position(fix: fix, accuracy: accuracy, heading: nil, receivedAt: .zero, isAtAnchor: isAtAnchor)
    }
}

extension FixOrigin {
    fileprivate init(_ record: Record) {
        // A number that is too large is dropped, so that counting on from it cannot overflow.
        let number = record.integer(.number).flatMap(UInt32.init(exactly:))
        self.init(trigger: record.word(.trigger), number: number.map { Int($0) })
    }
}

extension Heading {
    fileprivate init?(_ record: Record) {
        let trueNorth = record.number(.heading).map { Degrees($0) }
        let magnetic = record.number(.magneticHeading).map { Degrees($0) }
        guard trueNorth != nil || magnetic != nil else { return nil }
        self.init(trueNorth: trueNorth, magnetic: magnetic, source: record.word(.headingSource) ?? .course)
    }
}

extension Stay {
    /// A key that is missing is worked out from the others.
    fileprivate init(_ record: Record) {
        let statedDuration = record.seconds(.duration)
        let departure = record.timestamp(.departure) ?? record.time
        let arrival = record.timestamp(.arrival) ?? departure.advanced(by: .zero - (statedDuration ?? .zero))
        self.init(arrival: arrival, departure: departure, duration: statedDuration ?? departure.elapsed(since: arrival))
    }
}

extension Region {
    /// If the record names a region but does not state its circle, the radius is 0.
    fileprivate init?(_ record: Record) {
        guard let name = record.text(.region) else { return nil }
        self = record.region ?? Region(name: name, centre: .unstated, radius: Metres(0))
        isWatched = record[.watch] == .flag(true)
    }
}

extension Alarm {
    fileprivate init?(_ record: Record) {
        guard let region = Region(record) else { return nil }
        self.init(record.word(.code) ?? .unknown, region: region, reading: record.watchReading)
    }
}

extension Problem {
    /// A record with no message gets its code as the message.
    fileprivate init(_ record: Record) {
        let message = record.text(.message) ?? record.text(.code) ?? ""
        self.init(record.word(.code) ?? .unknown, message, count: record.integer(.count))
    }
}
