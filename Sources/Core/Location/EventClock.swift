import Geo
import PinfixMotion

/// Gives events their time. That is the receiver's last time, carried on by the monotonic clock. Until the receiver has
/// given a time, it is the system's.
package struct EventClock {
    /// `isUnsynced` is set when the time or its date comes from a system clock that nothing has set.
    package typealias Reading = (value: Timestamp, isUnsynced: Bool)

    /// The journal rounds the time of reception to a tenth of a second, so it can lie this far in the future.
    private static let journalRounding: Duration = .milliseconds(50)

    /// Whether the epochs describe the present. If they do not, the system's date and boot say nothing about them.
    package var isPresent: Bool
    private let systemBootID: String?
    private let readSystemClock: () -> Moment
    /// The receiver's newest time, and the instant at which it came.
    private var anchor: (time: Timestamp, at: Instant)?

    /// The time of `position`, which is from an earlier run, is carried on if it was received during this boot.
    package init(after position: Event?, isPresent: Bool = true, readSystemClock: @escaping () -> Moment) {
        let now = readSystemClock()
        self.isPresent = isPresent
        self.readSystemClock = readSystemClock
        systemBootID = now.bootID
        guard let position, !position.isClockUnsynced, let received = position.reception(duringBoot: bootID) else {
            return
        }
        if received <= now.instant + Self.journalRounding { anchor = (position.time, received) }
    }

    /// The boot during which the epochs are received.
    package var bootID: String? { isPresent ? systemBootID : nil }

    package mutating func set(to time: Timestamp, at instant: Instant) { anchor = (time, instant) }

    /// The time at `instant`, in whole seconds. Only a fix has a time that is more exact than that.
    package func time(at instant: Instant) -> Reading {
        if let anchor { return dated(anchor.time.advanced(by: instant - anchor.at).inWholeSeconds) }
        let system = readSystemClock()
        return (system.wall.inWholeSeconds, !system.isSynchronised)
    }

    /// An event that has no time of its own, and happens at `instant`.
    package func event(_ kind: Event.Kind, at instant: Instant) -> Event {
        let time = time(at: instant)
        return Event(kind, at: time.value, isClockUnsynced: time.isUnsynced)
    }

    /// An event at a time that the receiver stated.
    package func event(_ kind: Event.Kind, stated: Timestamp) -> Event {
        let time = dated(stated)
        return Event(kind, at: time.value, isClockUnsynced: time.isUnsynced)
    }

    /// Gives a stay its dates. The arrival is dated by the stay's length, since it may lie days before the departure.
    package func dated(_ stay: Stay) -> Stay {
        var stay = stay
        stay.departure = dated(stay.departure).value
        stay.arrival = stay.arrival.dated(near: stay.departure.advanced(by: .zero - stay.duration))
        return stay
    }

    /// A live receiver that states no date gets the system's date.
    private func dated(_ time: Timestamp) -> Reading {
        guard time.date == nil, isPresent else { return (time, false) }
        let system = readSystemClock()
        return (time.dated(near: system.wall), !system.isSynchronised)
    }
}

extension Timestamp {
    fileprivate var inWholeSeconds: Timestamp {
        Timestamp(date: date, millisecondOfDay: millisecondOfDay - millisecondOfDay % 1000)
    }

    /// If this time has no date, gives it the date that puts it nearest to `other`.
    fileprivate func dated(near other: Timestamp) -> Timestamp {
        guard date == nil, other.date != nil else { return self }
        return other.advanced(by: elapsed(since: other))
    }
}
