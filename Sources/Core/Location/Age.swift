import Geo

/// How old a fix is, and whether it still says where the receiver is.
///
/// This is the only place that judges whether a fix is current, so `status`, `last`, `tag` and the button agree.
package struct Age: Equatable, Sendable {
    /// A fix older than this is stale. It is the longest time for which a paused track leaves the receiver unread.
    private static let currentFor: Duration = .seconds(15)
    /// How far in the future a fix may seem to lie before the wall clock is taken to be wrong.
    private static let clockTolerance: Duration = .seconds(2)

    /// Nil if the age cannot be known.
    package var duration: Duration?
    /// If `duration` is nil: how old the fix is at least, if that much is known.
    package var minimum: Duration?
    /// Whether the receiver may have moved on since the fix.
    package var isStale: Bool

    package init(duration: Duration?, minimum: Duration? = nil, isStale: Bool) {
        self.duration = duration
        self.minimum = minimum
        self.isStale = isStale
    }

    /// A fix is stale after 15 s, if it is from an earlier boot, or if the receiver has failed or lost the sky since.
    package init(of fix: Event, at now: Moment, hasFailedSince: Bool = false) {
        if let received = fix.reception(duringBoot: now.bootID) {
            self.init(elapsed: now.instant - received, isInDoubt: hasFailedSince)
            return
        }
        guard fix.time.date != nil else {
            self.init(duration: nil, isStale: true)
            return
        }
        let elapsed = now.wall.elapsed(since: fix.time)
        let uptime = now.instant.sinceStart
        // A fix with no boot is from a replayed log, so the uptime says nothing about its age.
        let isFromEarlierBoot = fix.place?.boot != nil
        if isFromEarlierBoot, fix.isClockUnsynced {
            self.init(duration: nil, minimum: uptime, isStale: true)
        } else if isFromEarlierBoot, !now.isSynchronised {
            // A clock that nothing has set goes on from where it stopped, so it may have missed the time switched off.
            self.init(duration: nil, minimum: max(elapsed, uptime), isStale: true)
        } else {
            self.init(elapsed: elapsed, isInDoubt: hasFailedSince || isFromEarlierBoot || elapsed > uptime)
        }
    }

    init(elapsed: Duration, isInDoubt: Bool) {
        // A clock that puts the fix in the future is wrong, and so is any age that it gives.
        guard elapsed > .zero - Self.clockTolerance else {
            self.init(duration: nil, isStale: true)
            return
        }
        self.init(duration: max(elapsed, .zero), isStale: isInDoubt || elapsed > Self.currentFor)
    }
}

extension Event {
    /// When the event's fix was received, by the monotonic clock. Nil unless that was during the given boot.
    package func reception(duringBoot bootID: String?) -> Instant? {
        guard let bootID, let place, place.boot == bootID else { return nil }
        return place.position.receivedAt
    }
}
