import Geo

/// Notices when a track's usable fixes stop coming, or never begin.
struct SignalMonitor {
    enum State {
        /// The track waits for its first usable fix as long as a search would.
        case awaitingFirstFix(SearchTimer)
        /// The signal counts as lost if no usable fix has come by `nextFixDue`.
        case receiving
        case lost
    }

    /// A shorter gap, as under a bridge, is not reported as a loss.
    private static let shortestTimeout: Duration = .seconds(5)
    /// After a nap, it takes time to open the port and to find the receiver again.
    private static let timeoutAfterNap: Duration = .seconds(15)

    private(set) var state: State
    /// The time between epochs. It is the shorter of the last two intervals, so that one gap does not stretch it.
    private(set) var epochInterval: Duration = .zero
    /// It is also set while the signal is lost, because a fix is usable before it is known not to be a wild jump.
    private var nextFixDue: Instant = .zero
    private var lastEpoch: Instant?
    private var lastInterval: Duration = .zero

    init(at now: Instant, settings: LocatorSettings) {
        state = .awaitingFirstFix(SearchTimer(at: now, settings: settings))
    }

    /// How long usable fixes may stay away. For a slow receiver it is 2.5 epochs, so that one missed fix is no loss.
    var timeout: Duration { max(Self.shortestTimeout, epochInterval * 5 / 2) }

    var deadline: Instant? {
        switch state {
        case .awaitingFirstFix(let timer): timer.deadline
        case .receiving: nextFixDue
        case .lost: nil
        }
    }

    /// Takes every epoch, whether or not it has a fix.
    mutating func take(_ epoch: Epoch, at now: Instant, settings: LocatorSettings) {
        if let lastEpoch, now > lastEpoch {
            epochInterval = min(now - lastEpoch, lastInterval)
            lastInterval = now - lastEpoch
        }
        lastEpoch = now
        if case .awaitingFirstFix(var timer) = state {
            timer.extend(for: epoch, at: now, settings: settings)
            state = .awaitingFirstFix(timer)
        }
    }

    /// A lost signal stays lost until `recovers()` is called.
    mutating func takeUsableFix(at now: Instant) {
        if case .awaitingFirstFix = state { state = .receiving }
        nextFixDue = now + timeout
    }

    /// Call this when the port is opened after a nap.
    mutating func wake(at now: Instant) {
        // The nap is not an interval between epochs.
        lastEpoch = nil
        nextFixDue = max(nextFixDue, now + max(Self.timeoutAfterNap, timeout))
    }

    /// Marks the signal as lost if its deadline has passed. Returns true if it did so now.
    mutating func expires(at now: Instant) -> Bool {
        guard let deadline, now >= deadline else { return false }
        state = .lost
        return true
    }

    /// Ends a loss of the signal. Returns false if the signal was not lost.
    mutating func recovers() -> Bool {
        guard case .lost = state else { return false }
        state = .receiving
        return true
    }
}
