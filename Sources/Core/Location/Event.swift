import Geo

/// Something that happened. It is all that leaves the engine: the journal, the LED, hooks and PinfixKit take it.
package struct Event: Equatable, Sendable {
    /// The engine always gives a trigger, a mode and a reason. They are nil in an event that was read from a record
    /// which lacks them, such as a `fix` from `pinfix decode` or a line that someone edited.
    ///
    /// The enum is indirect so that an `Event` is small and cheap to queue.
    package indirect enum Kind: Equatable, Sendable {
        case searching(Trigger?)
        case fix(Place, reason: EndReason?, took: Duration?)
        case error(Problem)
        case stopped
        case tracking(Trigger?, Mode?)
        case position(Place)
        case lost(Problem)
        case found(Place)
        case paused(Place)
        case resumed(Place)
        case visit(Place, Stay)
        case region(RegionChange, Region, Place)
        case alarm(Alarm.Change, Alarm)
        case heading(Heading)
        case tag(Tag, Tag.Action, oldName: String? = nil)
        case warning(Problem)
    }

    /// The words that people know the kinds by.
    package enum Name: String, CaseIterable, Sendable {
        case searching, fix, error, stopped, tracking, position, lost, found, paused, resumed, visit
        case enter, exit, inside, heading, tag, warning, alarm, silenced, cleared

        /// Whether such events come as a stream, in which the next makes up for one that waits or is dropped.
        package var isRoutine: Bool { self == .position || self == .heading }
        /// Whether hooks get it without waiting for the disk, as it switches a siren.
        package var isUrgent: Bool { self == .alarm || self == .silenced || self == .cleared }
    }

    package var kind: Kind
    package var time: Timestamp
    /// Whether the time is from a system clock that nothing has set.
    package var isClockUnsynced: Bool

    package init(_ kind: Kind, at time: Timestamp, isClockUnsynced: Bool = false) {
        self.kind = kind
        self.time = time
        self.isClockUnsynced = isClockUnsynced
    }

    package var name: Name {
        switch kind {
        case .searching: .searching
        case .fix: .fix
        case .error: .error
        case .stopped: .stopped
        case .tracking: .tracking
        case .position: .position
        case .lost: .lost
        case .found: .found
        case .paused: .paused
        case .resumed: .resumed
        case .visit: .visit
        case .region(let change, _, _): change == .enter ? .enter : change == .exit ? .exit : .inside
        case .alarm(let change, _): change == .raised ? .alarm : change == .silenced ? .silenced : .cleared
        case .heading: .heading
        case .tag: .tag
        case .warning: .warning
        }
    }

    /// Where the receiver was at the event's time. A tag names an older fix, and a visit comes after leaving.
    package var place: Place? {
        switch kind {
        case .fix(let place, _, _), .position(let place), .found(let place), .paused(let place), .resumed(let place),
            .region(_, _, let place):
            place
        case .searching, .error, .stopped, .tracking, .lost, .visit, .alarm, .heading, .tag, .warning: nil
        }
    }
}

/// A position with its address.
package struct Place: Equatable, Sendable {
    package var position: Position
    package var address: Address?
    /// The boot during which it was received. Nil for a saved log, where `receivedAt` is no time of any boot.
    package var boot: String?

    package init(_ position: Position, address: Address?, boot: String?) {
        self.position = position
        self.address = address
        self.boot = boot
    }
}

/// What is wrong: a code for programs, and a message for people.
package struct Problem: Equatable, Sendable {
    package enum Code: String, Sendable {
        case noReceiver = "no-receiver"
        case noData = "no-data"
        case notNMEA = "not-nmea"
        case noPosition = "no-position"
        case noSignal = "no-signal"
        case permission, busy, frozen, settings, journal, gpio, dropped, rotation, gpsd, exposed, chrony, volatile,
            readable, map
        /// The code of a stored record that has none, or has one that this release does not know.
        case unknown
    }

    package var code: Code
    package var message: String
    /// For `dropped`, the number of records that were dropped.
    package var count: Int?

    package init(_ code: Code, _ message: String, count: Int? = nil) {
        self.code = code
        self.message = message
        self.count = count
    }
}

/// A named place.
package struct Tag: Equatable, Sendable {
    /// Each but `remove` states the whole tag, so none depends on an earlier event.
    package enum Action: String, Sendable {
        case add, edit, rename, move, remove
        /// Repeats a tag whose last record is about to be deleted with its rotated file.
        case keep
    }

    package var name: String
    package var coordinate: Coordinate
    /// When the receiver was there.
    package var fixTime: Timestamp
    package var accuracy: Metres?
    package var altitude: Metres?
    package var address: Address?
    package var note: String?
    package var category: String?
    /// Whether the receiver may have moved on from the fix before it was tagged.
    package var isStale: Bool = false

    package init(name: String, on place: Place, at time: Timestamp) {
        self.name = name
        coordinate = place.position.fix.coordinate
        fixTime = time
        accuracy = place.position.accuracy
        altitude = place.position.fix.altitude
        address = place.address
    }
}
