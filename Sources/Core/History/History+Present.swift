import Geo
import PinfixLocation

extension History {
    /// What the time is, as far as the system's clock and the receiver's newest time tell.
    ///
    /// A clock that nothing has set goes on from where it stopped, so it is behind. A later time from the receiver
    /// therefore overrules it. If neither the clock is set nor the receiver has given the time during this boot, the
    /// result `isUnsynced`: the true time may be any amount later.
    package func present(at now: Moment) -> EventClock.Reading {
        if now.isSynchronised { return (now.wall, false) }
        guard let fix = lastPosition, fix.time.date != nil, !fix.isClockUnsynced else { return (now.wall, true) }
        let reception = fix.reception(duringBoot: now.bootID)
        let byReceiver = fix.time.advanced(by: reception.map { now.instant - $0 } ?? .zero)
        let later = byReceiver.elapsed(since: now.wall) > .zero ? byReceiver : now.wall
        return (later, reception == nil)
    }
}
