import Geo

/// Tells whether a line is saturated, by comparing the bytes of a few whole epochs with what the line can carry.
///
/// The speed is not known behind gpsd, a server, a pipe or the service. There the sign is a steady stream of bytes at
/// just the rate of a standard speed.
struct LoadMeter {
    /// A time in which the line was seen to be quiet, and the bytes of the read that ended it.
    private struct Pause {
        var seconds: Double = 0
        var bytes: Int = 0
    }

    private struct Window {
        let start: Instant
        var bytes: Int = 0
        var epochs: Int = 0
        /// The sum of each epoch's longest pause.
        var pauses: Pause = Pause()
    }

    /// This is three epochs at 1 Hz, so that a late read changes the measured rate by little.
    private static let shortestWindow: Duration = .milliseconds(2500)
    /// A line that is used to this share is full. The rest allows for the error of the receiver's baud rate.
    private static let fullShare: Double = 0.97
    /// A sender that adds a second stop bit fills its line at 10/11. Far above 1, the bytes came by something faster.
    private static let possiblyFullShares: ClosedRange<Double> = 0.9...1.1
    /// A line that idles for this share of its time is not full, whatever its rate.
    private static let ampleIdleShare: Double = 0.1
    /// If one pause takes this share of each epoch's time, the epochs come in one piece, as over USB or a network.
    private static let wholeBurstShare: Double = 0.8
    /// While the port is read promptly, a pause of this many seconds cannot go unseen.
    private static let visiblePause: Double = 0.065
    /// A pause of this many seconds on a serial line shows at once that it has time to spare.
    private static let amplePause: Double = 0.25

    private(set) var load: LineLoad = .unknown
    /// The line's speed, if the port is a serial line.
    var baud: Int?
    /// Whether the port is read so often that short pauses are seen.
    var isPrompt: Bool = false
    /// Nil until the first epoch, because the bytes before it may be a greeting, or noise at a wrong speed.
    private var window: Window?
    private var longestPause: Pause = Pause()
    private var lastBytes: Instant = .zero
    private var wasFull: Bool = false

    /// Takes a read that brought bytes. `afterQuiet` says that the line was seen to be quiet since the previous one.
    mutating func heard(bytes: Int, afterQuiet: Bool, at now: Instant) {
        defer { lastBytes = now }
        window?.bytes += bytes
        guard afterQuiet, window != nil else { return }
        let seconds = (now - lastBytes).inSeconds
        if seconds > longestPause.seconds { longestPause = Pause(seconds: seconds, bytes: bytes) }
        if load == .unknown, baud != nil, seconds >= Self.amplePause { load = .carried }
    }

    /// Call this for each of the receiver's epochs.
    mutating func endEpoch() {
        guard var current = window else {
            window = Window(start: lastBytes)
            return
        }
        current.epochs += 1
        current.pauses.seconds += longestPause.seconds
        current.pauses.bytes += longestPause.bytes
        longestPause = Pause()
        window = current
        guard lastBytes - current.start >= Self.shortestWindow else { return }
        window = Window(start: lastBytes)
        // One late read can make a full line seem to have room, so it takes two windows to clear it.
        let isFull = isFull(current, seconds: (lastBytes - current.start).inSeconds)
        load = isFull || wasFull ? .saturated : .carried
        wasFull = isFull
    }

    private func isFull(_ window: Window, seconds: Double) -> Bool {
        if let baud { return isFull(window, seconds: seconds, baud: baud) }
        // Without the pauses, a fast line that happens to carry a slower one's rate could not be told from a full one.
        return isPrompt && ReceiverSettings.bauds.contains { isFull(window, seconds: seconds, baud: $0) }
    }

    private func isFull(_ window: Window, seconds: Double, baud: Int) -> Bool {
        let capacity = Double(baud / ReadSchedule.bitsPerByte) * seconds
        let usedShare = Double(window.bytes) / capacity
        let pausedShare = window.pauses.seconds / seconds
        // gpsd passes a message on only when it is whole, so the line was busy for part of what seemed a pause.
        let idleShare = pausedShare - Double(window.pauses.bytes) / capacity
        guard Self.possiblyFullShares.contains(usedShare) else { return false }
        guard pausedShare < Self.wholeBurstShare, idleShare < Self.ampleIdleShare else { return false }
        if usedShare >= Self.fullShare { return true }
        // If the spare time were real, it would show as a pause before each epoch.
        let spareShare = 1 - usedShare
        let expectedPause = spareShare * seconds / Double(window.epochs)
        return isPrompt && expectedPause >= Self.visiblePause && idleShare < spareShare / 10
    }
}
