import Geo
import PinfixLocation
import PinfixMotion
import PinfixText

// Turns an event into the record that the journal stores. Event+Record.swift turns it back.

extension Record {
    package init(_ event: Event) {
        self.init(time: event.time, name: event.name)
        switch event.kind {
        case .searching(let trigger): self[.trigger] = .word(for: trigger)
        case .tracking(let trigger, let mode):
            self[.trigger] = .word(for: trigger)
            self[.mode] = .word(for: mode)
        case .stopped: break
        case .fix(let place, let reason, let took, let origin):
            add(place)
            self[.reason] = .word(for: reason)
            self[.took] = .rounded(took?.inSeconds, decimals: 1)
            self[.trigger] = .word(for: origin.trigger)
            self[.number] = origin.number.map(Value.integer)
        case .position(let place):
            add(place)
            if place.position.isAtAnchor { appendNew(.atAnchor, .flag(true)) }
        case .found(let place), .paused(let place), .resumed(let place): add(place)
        case .visit(let place, let stay):
            add(place)
            self[.arrival] = .time(stay.arrival)
            self[.departure] = .time(stay.departure)
            self[.duration] = .rounded(stay.duration.inSeconds, decimals: 0)
        case .region(_, let region, let place):
            add(place)
            add(region)
        case .alarm(let change, let alarm):
            self[.code] = .word(for: alarm.cause)
            add(alarm.region)
            watchReading = alarm.reading
            if change == .raised { self[.message] = .text(alarm.message(in: .metric)) }
        case .error(let problem), .lost(let problem), .warning(let problem): add(problem)
        case .heading(let heading): add(heading)
        case .tag(let tag, let action, let oldName): self = tag.record(action, at: time, oldName: oldName)
        }
        if event.isClockUnsynced { self[.clock] = .word("unsynced") }
    }

    /// A `fix` record for one epoch of a log, as `pinfix decode` prints it: at the fix's own time, with no address.
    package init(decoded fix: Fix, accuracy: Metres?) {
        self.init(time: fix.time, name: .fix)
        add(fix, accuracy: accuracy, address: nil)
    }

    /// Sets `lat` and `lon`.
    package mutating func add(_ coordinate: Coordinate) {
        self[.lat] = .degrees(coordinate.latitude)
        self[.lon] = .degrees(coordinate.longitude)
    }

    package mutating func add(_ problem: Problem) {
        self[.code] = .word(for: problem.code)
        self[.message] = .text(problem.message)
        self[.count] = problem.count.map(Value.integer)
    }

    private mutating func add(_ place: Place) {
        let position = place.position
        add(position.fix, accuracy: position.accuracy, address: place.address)
        if let heading = position.heading { add(heading) }
        addRegions(of: position)
        if let boot = place.boot {
            appendNew(.boot, .word(boot))
            appendNew(.uptime, .rounded(position.receivedAt.sinceStart.inSeconds, decimals: 1))
        }
    }

    /// `lat`, `lon` and `accuracy_m` must come first. The journal relies on that order to judge whether a line that a
    /// power cut has shortened still has a true position.
    private mutating func add(_ fix: Fix, accuracy: Metres?, address: Address?) {
        reserveRoomForPlace()
        appendNew(.lat, .degrees(fix.coordinate.latitude))
        appendNew(.lon, .degrees(fix.coordinate.longitude))
        appendNew(.accuracy, .rounded(accuracy?.value, decimals: 4))
        if let address { add(address) }
        appendNew(.altitude, .rounded(fix.altitude?.value, decimals: 3))
        // Receivers send an HDOP of 0 or 99, and a count of 0 satellites, when they do not know the value.
        if let hdop = fix.hdop, hdop > 0, hdop < 99 { appendNew(.hdop, .rounded(hdop, decimals: 4)) }
        if let count = fix.satellitesUsed, count > 0 { appendNew(.sats, .integer(count)) }
        appendNew(.speed, .rounded(fix.metresPerSecond, decimals: 4))
        appendNew(.course, .rounded(fix.course?.value, decimals: 3))
        appendNew(.receiverAccuracy, .rounded(fix.receiverAccuracy?.value, decimals: 3))
        appendNew(.quality, .word(for: fix.correction))
        appendNew(.rollover, .word(for: fix.rollover))
    }

    private mutating func add(_ heading: Heading) {
        appendNew(.heading, Self.direction(heading.trueNorth))
        appendNew(.magneticHeading, Self.direction(heading.magnetic))
        appendNew(.headingSource, .word(for: heading.source))
    }

    /// Rounds to two decimals and then normalises, so that 359.999 is written as 0 and not as 360.
    private static func direction(_ angle: Degrees?) -> Value? {
        guard let angle else { return nil }
        let rounded = Degrees((angle.value * 100).rounded() / 100)
        return .rounded(rounded.normalized.value, decimals: 2)
    }
}

extension Tag {
    package func record(_ action: Action, at time: Timestamp, oldName: String? = nil) -> Record {
        var record = Record(time: time, name: .tag)
        record[.action] = .word(for: action)
        record[.name] = .text(name)
        record[.oldName] = .nonEmpty(oldName)
        guard action != .remove else { return record }
        record[.note] = .nonEmpty(note)
        record[.category] = .nonEmpty(category)
        record.add(coordinate)
        record[.accuracy] = .rounded(accuracy?.value, decimals: 4)
        if let address { record.add(address) }
        record[.altitude] = .rounded(altitude?.value, decimals: 3)
        record[.fixTime] = .time(fixTime)
        if isStale { record[.stale] = .flag(true) }
        return record
    }
}
