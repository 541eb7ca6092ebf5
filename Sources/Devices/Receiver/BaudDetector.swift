import Geo

/// Tries one speed after another, for as long as the port gives neither NMEA nor UBX.
struct BaudDetector {
    /// A receiver sends at least once a second, so at the right speed a whole sentence arrives within this time of
    /// the first byte.
    private static let noiseTimeout: Duration = .milliseconds(1300)
    /// A wrong speed nearly always gives noise rather than silence, so a silent port keeps its speed for longer.
    private static let silenceTimeout: Duration = .milliseconds(2500)

    private let rates: [Int]
    private var index: Int = 0
    /// When the trial of the present rate began, and when its first byte came.
    private var trialStart: Instant
    private var firstByte: Instant?
    /// Whether any earlier trial brought a byte.
    private var hasHeardAnything: Bool = false

    /// If `fixed` is given, it is the only rate. Otherwise `hint` is tried first.
    init(fixed: Int?, hint: Int?, at now: Instant) {
        if let fixed {
            rates = [fixed]
        } else if let hint {
            rates = [hint] + ReceiverSettings.bauds.filter { $0 != hint }
        } else {
            rates = ReceiverSettings.bauds
        }
        trialStart = now
    }

    var rate: Int { rates[index] }

    /// When the trial of the present rate ends. It is nil if there is no other rate to try.
    var deadline: Instant? {
        guard rates.count > 1 else { return nil }
        guard let firstByte else { return trialStart + Self.silenceTimeout }
        return firstByte + Self.noiseTimeout
    }

    mutating func heardBytes(at now: Instant) { firstByte = firstByte ?? now }

    /// Starts the trial of the present rate again.
    mutating func restartTrial(at now: Instant) {
        trialStart = now
        firstByte = nil
    }

    /// Starts a new search at the present rate, after that rate has stopped working.
    mutating func resume(at now: Instant) {
        restartTrial(at: now)
        hasHeardAnything = false
    }

    /// Moves to the next rate if the trial has ended, and returns whether it did.
    mutating func advance(to now: Instant) -> Bool {
        guard let deadline, deadline <= now else { return false }
        // If the port was silent until this trial, the likeliest rates were never really tested. Go back to them.
        let hasJustBegun = firstByte != nil && !hasHeardAnything && index > 0
        hasHeardAnything = hasHeardAnything || firstByte != nil
        index = hasJustBegun ? 0 : (index + 1) % rates.count
        restartTrial(at: now)
        return true
    }
}
