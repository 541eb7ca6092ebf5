import Geo
import PinfixLinux
import PinfixLocation

/// Gives events their time: the receiver's, carried on by the monotonic clock, else the system's.
package struct EventClock {
    package typealias Reading = (value: Timestamp, isUnsynced: Bool)

    private let system: any SystemClock
    private var anchor: (time: Timestamp, at: Instant)?

    /// The time of `position` is carried on if it was received during this boot.
    package init(_ system: any SystemClock, after position: Event?) {
        self.system = system
        guard let position, !position.isClockUnsynced, let received = position.reception(by: system),
            // The journal has it in tenths of a second.
            received <= system.now + .milliseconds(50)
        else { return }
        anchor = (position.time, received)
    }

    mutating func set(to time: Timestamp, at instant: Instant) { anchor = (time, instant) }

    /// For what has no time of its own, whole seconds will do.
    func time(at instant: Instant, isLive: Bool) -> Reading {
        var time = anchor.map { $0.time.advanced(by: instant - $0.at) } ?? system.wall
        time.millisecondOfDay -= time.millisecondOfDay % 1000
        return anchor == nil ? (time, !system.isSynchronised) : dated(time, isLive: isLive)
    }

    /// A live receiver that states no date gets the system's.
    func dated(_ time: Timestamp, isLive: Bool) -> Reading {
        isLive && time.date == nil ? (time.dated(near: system.wall), !system.isSynchronised) : (time, false)
    }

    package func event(_ kind: Event.Kind, at instant: Instant, isLive: Bool) -> Event {
        let time = time(at: instant, isLive: isLive)
        return Event(kind, at: time.value, isClockUnsynced: time.isUnsynced)
    }

    func dated(_ stay: Stay) -> Stay {
        var dated = stay
        dated.departure = stay.departure.dated(near: system.wall)
        dated.arrival = stay.arrival.dated(near: dated.departure.advanced(by: .zero - stay.duration))
        return dated
    }
}

/// How old a fix is.
package struct Age: Equatable, Sendable {
    /// Nil if it cannot be known.
    package var duration: Duration?
    /// Whether the fix no longer says where the receiver is.
    package var isStale: Bool

    package init(duration: Duration?, isStale: Bool) {
        self.duration = duration
        self.isStale = isStale
    }
}

extension Event {
    private static let freshFor: Duration = .seconds(15)

    package func age(by clock: any SystemClock) -> Age {
        let now = clock.now
        let sinceReception = reception(by: clock).map { now - $0 }
        let age = sinceReception ?? time.date.map { _ in clock.wall.elapsed(since: time) }
        let isFromEarlierBoot = sinceReception == nil && (place?.boot != nil || age ?? .zero > now.sinceStart)
        // A wall clock that puts the fix in the future is wrong, and so is any age from it.
        let known = age.flatMap { $0 > .seconds(-2) ? max($0, .zero) : nil }
        return Age(duration: known, isStale: isFromEarlierBoot || known.map { $0 > Self.freshFor } ?? true)
    }

    func wasFresh(at instant: Instant, by clock: any SystemClock) -> Bool {
        reception(by: clock).map { instant - $0 <= Self.freshFor } ?? false
    }

    /// When its fix was received by the monotonic clock, if that was during this boot.
    fileprivate func reception(by clock: any SystemClock) -> Instant? {
        guard let place, place.boot != nil, place.boot == clock.bootID else { return nil }
        return place.position.receivedAt
    }
}

extension Timestamp {
    /// This time on the day that puts it nearest to `other`, if it has no date of its own.
    fileprivate func dated(near other: Timestamp) -> Timestamp {
        date == nil ? other.advanced(by: elapsed(since: other)) : self
    }
}
