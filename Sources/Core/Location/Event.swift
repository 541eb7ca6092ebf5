import Geo
import PinfixMotion

/// Something that happened. Events are the engine's only output: they go to the journal, the LED, hooks and PinfixKit.
package struct Event: Equatable, Sendable {
    /// The engine always gives a trigger, a mode and a reason. They are nil in an event that was read from a record
    /// which lacks them, such as a `fix` from `pinfix decode` or a line that someone edited.
    ///
    /// The enum is indirect so that an `Event` is small and cheap to queue.
    package indirect enum Kind: Equatable, Sendable {
        case searching(Trigger?)
        case fix(Place, reason: EndReason?, took: Duration?, origin: FixOrigin = FixOrigin())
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

    /// The name of each kind of event, as the journal and the `hook-events` setting spell it.
    package enum Name: String, CaseIterable, Sendable {
        case searching, fix, error, stopped, tracking, position, lost, found, paused, resumed, visit
        case enter, exit, inside, heading, tag, warning, alarm, silenced, cleared

        /// Whether events of this kind come in a steady stream. One of them may be deferred or dropped, because the
        /// next one supersedes it.
        package var isRoutine: Bool { self == .position || self == .heading }
        /// Whether hooks get the event before it is on the disk. These events switch a siren, so they cannot wait.
        package var isUrgent: Bool { self == .alarm || self == .silenced || self == .cleared }
    }

    package var kind: Kind
    package var time: Timestamp
    /// Whether `time` is from a system clock that has not been set since the boot, and so may be far off.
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
        case .region(.enter, _, _): .enter
        case .region(.exit, _, _): .exit
        case .region(.inside, _, _): .inside
        case .alarm(.raised, _): .alarm
        case .alarm(.silenced, _): .silenced
        case .alarm(.cleared, _): .cleared
        case .heading: .heading
        case .tag: .tag
        case .warning: .warning
        }
    }

    /// Where the receiver was at the event's time.
    ///
    /// It is nil for a tag, which names an earlier fix, and for a visit, which is reported after its place was left.
    package var place: Place? {
        switch kind {
        case .fix(let place, _, _, _), .position(let place), .found(let place), .paused(let place), .resumed(let place),
            .region(_, _, let place):
            place
        case .searching, .error, .stopped, .tracking, .lost, .visit, .alarm, .heading, .tag, .warning: nil
        }
    }
}

extension Event {
    /// The number of a fix that the button asked for. Nil for any other event.
    package var fixNumber: Int? {
        if case .fix(_, _, _, let origin) = kind { origin.number } else { nil }
    }
}

/// Who asked for a fix.
package struct FixOrigin: Equatable, Sendable {
    package var trigger: Trigger?
    /// Fixes that the button asked for are numbered from 1, so that a note on paper can refer to one.
    package var number: Int?

    package init(trigger: Trigger? = nil, number: Int? = nil) {
        self.trigger = trigger
        self.number = number
    }
}

/// A position with its address.
package struct Place: Equatable, Sendable {
    /// An `Address` is larger than all the rest of a place. Kept behind a reference, it is not copied with the place.
    private enum StoredAddress: Equatable {
        case absent
        indirect case boxed(Address)
    }

    package var position: Position
    private var storedAddress: StoredAddress
    /// The identifier of the boot during which the position was received; `position.receivedAt` counts from that boot.
    /// Nil for a position from a replayed log.
    package var boot: String?

    package init(_ position: Position, address: Address?, boot: String?) {
        self.position = position
        storedAddress = address.map(StoredAddress.boxed) ?? .absent
        self.boot = boot
    }

    /// A place with no address, from no known boot.
    package init(_ position: Position) {
        self.position = position
        storedAddress = .absent
    }

    package var address: Address? {
        get {
            guard case .boxed(let address) = storedAddress else { return nil }
            return address
        }
        set { storedAddress = newValue.map(StoredAddress.boxed) ?? .absent }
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
            readable, map, number, hook, copy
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
    /// The event of every action except `remove` carries the whole tag, so it can be read without earlier events.
    package enum Action: String, Sendable {
        case add, edit, rename, move, remove
        /// Repeats a tag whose last record is about to be deleted with its rotated file.
        case keep
    }

    package var name: String
    package var coordinate: Coordinate
    /// When the receiver was at `coordinate`.
    package var fixTime: Timestamp
    package var accuracy: Metres?
    package var altitude: Metres?
    package var address: Address?
    package var note: String?
    package var category: String?
    /// Whether the fix was old when it was tagged, so that the receiver may have been elsewhere by then.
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
