import Geo
import PinfixRecords

extension Record {
    /// A fix that is older than this no longer says where the receiver is.
    private static let freshFor: Duration = .seconds(15)

    /// When the fix was received by the monotonic clock, if that was during this boot.
    func reception(system: SystemTime) -> Instant? {
        guard let boot = text("boot"), boot == system.bootID, let seconds = number("uptime_s"), abs(seconds) < 1e10
        else { return nil }
        return Instant(sinceStart: .milliseconds(Int(seconds * 1000)))
    }

    /// Adds `age_s`, if it can be known, and `stale`.
    package mutating func addAge(at now: Instant, system: SystemTime) {
        let sinceReception = reception(system: system).map { now - $0 }
        let age = sinceReception ?? time.date.map { _ in system.wall().elapsed(since: time) }
        let isFromEarlierBoot = sinceReception == nil && (self["boot"] != nil || age ?? .zero > now.sinceStart)
        // A wall clock that puts the fix in the future is wrong, and so is any age from it.
        let known = age.flatMap { $0 > .seconds(-2) ? max($0, .zero) : nil }
        self["age_s"] = .rounded(known?.inSeconds, decimals: 0)
        self["stale"] = .flag(isFromEarlierBoot || known.map { $0 > Self.freshFor } ?? true)
    }
}
