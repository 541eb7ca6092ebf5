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
        guard let position, !position.isClockUnsynced, let received = position.reception(duringBoot: system.bootID),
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

extension Timestamp {
    /// This time on the day that puts it nearest to `other`, if it has no date of its own.
    fileprivate func dated(near other: Timestamp) -> Timestamp {
        date == nil ? other.advanced(by: elapsed(since: other)) : self
    }
}
