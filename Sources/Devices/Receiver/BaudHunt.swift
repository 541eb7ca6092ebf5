import Geo

/// Decides which speed to listen at until one gives NMEA.
struct BaudHunt {
    /// A receiver speaks each second, so this long after a first byte a whole sentence must have passed.
    private static let patienceWithNoise: Duration = .milliseconds(1300)
    /// A wrong speed nearly always gives noise, so silence is weak evidence against this one.
    private static let patienceWithSilence: Duration = .milliseconds(2500)

    private let rates: [Int]
    private var index: Int = 0
    private var since: Instant
    private var firstByte: Instant?
    private var hasHeardAnything: Bool = false

    /// `hint` is tried first, and `fixed` is the only rate if it is given.
    init(fixed: Int?, hint: Int?, at now: Instant) {
        let usual = ReceiverSettings.bauds
        rates = fixed.map { [$0] } ?? hint.map { first in [first] + usual.filter { $0 != first } } ?? usual
        since = now
    }

    var rate: Int { rates[index] }

    var deadline: Instant? {
        rates.count == 1 ? nil : firstByte.map { $0 + Self.patienceWithNoise } ?? since + Self.patienceWithSilence
    }

    mutating func heardBytes(at now: Instant) { firstByte = firstByte ?? now }

    /// Gives the present rate a new chance, after it worked for a time.
    mutating func resume(at now: Instant) {
        since = now
        firstByte = nil
        hasHeardAnything = false
    }

    /// Moves on if the present rate has had its chance, and says whether it did.
    mutating func advance(to now: Instant) -> Bool {
        guard let deadline, deadline <= now else { return false }
        // A receiver that has only just begun to talk deserves the likeliest rates first.
        let hasJustBegun = firstByte != nil && !hasHeardAnything && index > 0
        hasHeardAnything = hasHeardAnything || firstByte != nil
        index = hasJustBegun ? 0 : (index + 1) % rates.count
        since = now
        firstByte = nil
        return true
    }
}
