import Geo
import NMEA

/// Decides which epochs to deliver when a receiver sends both NMEA and UBX. Each instant gives one epoch: NMEA's if
/// that has a position sentence, and otherwise UBX's.
struct Arbiter {
    /// What the UBX decoder knows when an NMEA epoch is offered.
    struct UBXState {
        var messages: Int = 0
        var isTimeInDoubt: Bool = false
        var heard: Int?
        var signalStrength: Double?
    }

    /// The most milliseconds by which one protocol trails the other. A larger difference means that the clock jumped.
    static var longestLag: Int32 { 5000 }
    /// A protocol counts as stopped once the other has had this many epochs without it.
    private static var longestAbsence: Int { 10 }
    /// After this many NMEA epochs with no UBX position between them, UBX's positions count as stopped. It is high
    /// because a compass can make many NMEA epochs for each of the receiver's.
    private static var longestWaitForPosition: Int { 50 }
    /// A u-blox receiver can be set to send a sentence as seldom as once in this many epochs.
    private static var slowestSentenceRate: Int { 255 }

    /// The counts of epochs, fixes and satellites that were delivered. Its other counts are not kept up.
    private(set) var delivered: EpochDecoder.Counts = EpochDecoder.Counts()
    /// Whether the latest epoch delivered was UBX's.
    private(set) var isUBXLatest: Bool = false
    /// The time of day of the latest NMEA epoch with a position sentence, or of the latest UBX fix.
    private var latest: (time: Int32, isUBX: Bool)?
    /// UBX's count of messages at the previous NMEA epoch.
    private var ubxMessages: Int = 0
    // Each of these three is `Int.max` until the protocol that it is counted from has been seen.
    private var ubxEpochsSinceNMEA: Int = .max
    private var nmeaEpochsSinceUBX: Int = .max
    private var nmeaEpochsSinceUBXPosition: Int = .max
    /// Set when NMEA came for an instant whose UBX epoch had already been delivered. UBX's epochs are then dropped for
    /// as long as NMEA goes on.
    private var isNMEALate: Bool = false
    /// Values from NMEA epochs that had no position sentence. They are added to UBX's epochs.
    private var compass: CompassReading?
    private var heardInNMEA: Int?
    private var strengthInNMEA: Double?

    init() {}

    /// Starts when the first UBX message comes. `latest` and `counts` are from the NMEA that was delivered until then.
    init(after latest: Epoch, counts: EpochDecoder.Counts) {
        var epoch = latest
        if counts.epochs > 0 { _ = admits(nmea: &epoch, beside: UBXState()) }
        delivered = counts
    }

    /// Whether NMEA has lately had position sentences.
    private var hasNMEA: Bool { ubxEpochsSinceNMEA < Self.longestAbsence }
    /// Whether NMEA's position sentences may still be turned on, even at their slowest rate.
    var mayHaveNMEA: Bool { ubxEpochsSinceNMEA <= Self.slowestSentenceRate }

    /// Returns whether to deliver an NMEA epoch, and adds to it what only UBX has stated.
    mutating func admits(nmea epoch: inout Epoch, beside ubx: UBXState) -> Bool {
        nmeaEpochsSinceUBX.countUp()
        if ubx.messages != ubxMessages { nmeaEpochsSinceUBX = 0 }
        ubxMessages = ubx.messages
        nmeaEpochsSinceUBXPosition.countUp()
        if epoch.refusal == .noSentence {
            if nmeaEpochsSinceUBXPosition <= Self.longestWaitForPosition {
                compass = epoch.compass
                heardInNMEA = epoch.satellitesHeard
                strengthInNMEA = epoch.signalStrength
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
            // Both protocols state the time of the same clock, so a doubt that UBX reports applies to NMEA too.
            epoch.fix?.isTimeUncertain = ubx.isTimeInDoubt
            if epoch.satellitesHeard == nil { epoch.satellitesHeard = ubx.heard }
            if epoch.signalStrength == nil { epoch.signalStrength = ubx.signalStrength }
        }
        isUBXLatest = false
        delivered.countEpoch(hasFix: epoch.fix != nil, heard: epoch.satellitesHeard)
        return true
    }

    /// Returns whether to deliver a UBX epoch.
    mutating func admits(ubx epoch: Outline, isNMEAPending: Bool) -> Bool {
        let defersToNMEA = hasNMEA || isNMEAPending
        if !hasNMEA { isNMEALate = false }
        ubxEpochsSinceNMEA.countUp()
        if epoch.hasPosition { nmeaEpochsSinceUBXPosition = 0 }
        if defersToNMEA, epoch.timeOfFix == nil || isNMEALate || epoch.isTimeAssumed { return false }
        if isTaken(epoch.timeOfFix, byUBX: false) { return false }
        if let time = epoch.timeOfFix { latest = (time, true) }
        isUBXLatest = true
        delivered.countEpoch(hasFix: epoch.timeOfFix != nil, heard: epoch.heard ?? heardInNMEA)
        return true
    }

    /// Whether NMEA has supplied a heading or a count of satellites for `add(to:)` to put in a UBX epoch.
    var hasAdditions: Bool { compass != nil || heardInNMEA != nil }

    mutating func add(to epoch: inout Epoch) {
        if let compass { epoch.compass = compass }
        if epoch.satellitesHeard == nil { epoch.satellitesHeard = heardInNMEA }
        if epoch.signalStrength == nil { epoch.signalStrength = strengthInNMEA }
        compass = nil
    }

    /// Whether the given protocol has already delivered this instant, or one up to `longestLag` later.
    private func isTaken(_ time: Int32?, byUBX: Bool) -> Bool {
        guard let time, let latest, latest.isUBX == byUBX else { return false }
        let lead = TimeOfDay.lead(of: latest.time, over: time)
        return lead >= -ReceiverDecoder.timeRounding && lead <= Self.longestLag
    }
}

extension Int {
    /// Adds one, but stays at `Int.max`.
    fileprivate mutating func countUp() {
        if self < .max { self += 1 }
    }
}
