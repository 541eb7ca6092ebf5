import Geo
import NMEA

/// Decides which epochs of a mixed stream are delivered: one for each instant, and NMEA's if it states a position.
struct Arbiter {
    /// What UBX has to add to an NMEA epoch.
    struct UBXState {
        var messages: Int = 0
        var isTimeInDoubt: Bool = false
        var heard: Int?
    }

    /// NMEA may state only hundredths of a second, so this many milliseconds apart is one instant.
    static var rounding: Int { 10 }
    /// The most milliseconds by which one protocol trails the other. Beyond that, the clock has jumped.
    static var longestLag: Int { 5000 }
    /// A protocol has stopped once the other has had this many epochs alone.
    private static var longestAbsence: Int { 10 }
    /// A compass may speak many times in each of the receiver's epochs.
    private static var longestWaitForPosition: Int { 50 }

    /// Only its epochs, fixes and satellites are counted here.
    private(set) var delivered: EpochDecoder.Counts = EpochDecoder.Counts()
    /// Whether the latest epoch delivered was UBX's.
    private(set) var isUBXLatest: Bool = false
    /// The time of day of the latest NMEA epoch with a position sentence, or of the latest UBX fix.
    private var latest: (time: Int32, isUBX: Bool)?
    private var ubxMessages: Int = 0
    private var ubxEpochsSinceNMEA: Int = .max
    private var nmeaEpochsSinceUBX: Int = .max
    private var nmeaEpochsSinceUBXPosition: Int = .max
    /// Set when NMEA came for an instant that UBX had already been given. From then on NMEA is waited for.
    private var isNMEALate: Bool = false
    /// What NMEA has said beside UBX's positions.
    private var compass: CompassReading?
    private var heardInNMEA: Int?

    init() {}

    /// Takes over from an NMEA decoder that has been alone.
    init(after latest: Epoch, counts: EpochDecoder.Counts) {
        var epoch = latest
        if counts.epochs > 0 { _ = admits(nmea: &epoch, beside: UBXState()) }
        delivered = counts
    }

    /// Whether NMEA has lately had position sentences.
    private var hasNMEA: Bool { ubxEpochsSinceNMEA < Self.longestAbsence }
    /// A receiver can send a sentence as seldom as once in 255 epochs.
    var mayHaveNMEA: Bool { ubxEpochsSinceNMEA <= 255 }

    /// Milliseconds from `other` to `time`, by the shorter way round midnight.
    static func lead(of time: Int32, over other: Int32) -> Int {
        let day = 86_400_000
        let difference = Int(time) - Int(other)
        return difference > day / 2 ? difference - day : difference < -day / 2 ? difference + day : difference
    }

    /// Returns whether to deliver the epoch, to which it adds what only UBX has said.
    mutating func admits(nmea epoch: inout Epoch, beside ubx: UBXState) -> Bool {
        nmeaEpochsSinceUBX = ubx.messages != ubxMessages ? 0 : min(nmeaEpochsSinceUBX, .max - 1) + 1
        ubxMessages = ubx.messages
        nmeaEpochsSinceUBXPosition = min(nmeaEpochsSinceUBXPosition, .max - 1) + 1
        if epoch.refusal == .noSentence {
            if nmeaEpochsSinceUBXPosition <= Self.longestWaitForPosition {
                compass = epoch.compass
                heardInNMEA = epoch.satellitesHeard
                return false
            }
        } else {
            ubxEpochsSinceNMEA = 0
            if isTaken(epoch.time?.millisecondOfDay, byUBX: true) {
                isNMEALate = true
                return false
            }
            latest = epoch.time.map { ($0.millisecondOfDay, false) }
        }
        if nmeaEpochsSinceUBX < Self.longestAbsence {
            // Both protocols read one clock.
            epoch.fix?.isTimeUncertain = ubx.isTimeInDoubt
            if epoch.satellitesHeard == nil { epoch.satellitesHeard = ubx.heard }
        }
        isUBXLatest = false
        delivered.countEpoch(hasFix: epoch.fix != nil, heard: epoch.satellitesHeard)
        return true
    }

    /// Returns whether to deliver the epoch.
    mutating func admits(ubx epoch: Outline, isNMEAPending: Bool) -> Bool {
        let defersToNMEA = hasNMEA || isNMEAPending
        if !hasNMEA { isNMEALate = false }
        ubxEpochsSinceNMEA = min(ubxEpochsSinceNMEA, .max - 1) + 1
        if epoch.hasPosition { nmeaEpochsSinceUBXPosition = 0 }
        if defersToNMEA, epoch.timeOfFix == nil || isNMEALate || epoch.isTimeAssumed { return false }
        if isTaken(epoch.timeOfFix, byUBX: false) { return false }
        if let time = epoch.timeOfFix { latest = (time, true) }
        isUBXLatest = true
        delivered.countEpoch(hasFix: epoch.timeOfFix != nil, heard: epoch.heard ?? heardInNMEA)
        return true
    }

    /// Whether NMEA has said something beside UBX's positions.
    var hasAdditions: Bool { compass != nil || heardInNMEA != nil }

    mutating func add(to epoch: inout Epoch) {
        if let compass { epoch.compass = compass }
        if epoch.satellitesHeard == nil { epoch.satellitesHeard = heardInNMEA }
        compass = nil
    }

    /// Whether that protocol has delivered this instant, or one soon after it.
    private func isTaken(_ time: Int32?, byUBX: Bool) -> Bool {
        guard let time, let latest, latest.isUBX == byUBX else { return false }
        return (-Self.rounding...Self.longestLag).contains(Self.lead(of: latest.time, over: time))
    }
}
