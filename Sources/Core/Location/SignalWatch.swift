import Geo

/// Notices when usable fixes stop coming during a track, or never begin.
struct SignalWatch {
    private static let shortestPatience: Duration = .seconds(5)
    /// A port that was closed needs time to open and to find the receiver again.
    private static let patienceAfterNap: Duration = .seconds(15)

    private(set) var isLost: Bool = false
    /// Nil once a usable fix has come.
    private var firstFixTimer: SearchTimer?
    private var due: Instant = .zero
    private var lastEpoch: Instant?
    private var lastStep: Duration?
    /// The time between epochs. It is the shorter of the last two steps, so that one gap does not stretch it.
    private var beat: Duration = .zero

    init(at now: Instant, settings: LocatorSettings) { firstFixTimer = SearchTimer(at: now, settings: settings) }

    var awaitsFirstFix: Bool { firstFixTimer != nil }
    var deadline: Instant? { isLost ? nil : firstFixTimer?.deadline ?? due }

    mutating func take(_ epoch: Epoch, isUsable: Bool, at now: Instant, settings: LocatorSettings) {
        if let lastEpoch {
            beat = min(now - lastEpoch, lastStep ?? .zero)
            lastStep = now - lastEpoch
        }
        lastEpoch = now
        firstFixTimer?.extend(for: epoch, at: now, settings: settings)
        guard isUsable else { return }
        firstFixTimer = nil
        due = now + max(Self.shortestPatience, beat * 5 / 2)
    }

    mutating func wake(at now: Instant) {
        lastEpoch = nil
        due = max(due, now + Self.patienceAfterNap)
    }

    /// Whether the signal has been lost just now.
    mutating func expires(at now: Instant) -> Bool {
        guard let deadline, now >= deadline else { return false }
        isLost = true
        return true
    }

    /// Whether the signal had been lost until now.
    mutating func recovers() -> Bool {
        defer { isLost = false }
        return isLost
    }
}
