import Geo

/// How long to wait for a first fix: `timeout`, restarted for as long as a cold start is making progress.
struct SearchTimer {
    let started: Instant
    private(set) var deadline: Instant

    init(at now: Instant, settings: LocatorSettings) {
        started = now
        deadline = now + settings.timeout
    }

    /// Call for each epoch while no fix worth keeping has come.
    mutating func extend(for epoch: Epoch, at now: Instant, settings: LocatorSettings) {
        let isHeard = epoch.satellitesHeard.map { $0 > 0 } ?? true
        guard isHeard, now - started < settings.coldStart else { return }
        deadline = now + settings.timeout
    }
}
