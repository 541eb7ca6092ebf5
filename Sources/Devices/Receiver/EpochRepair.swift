import Geo
import PinfixUBX

/// Repairs the first epoch of a port that was opened in the middle of a burst.
///
/// That epoch can lack its date (RMC), or the count of satellites that would show its fix to be weak (GGA). It is held
/// until the next epoch. It then takes its date from that one, and is dropped if only that one counts the satellites.
struct FirstEpoch {
    /// Bytes that come this soon after the port opens probably belong to a burst that had already begun.
    private static let suspiciouslySoon: Duration = .milliseconds(50)
    private static let longestHold: Duration = .milliseconds(1500)

    private let opened: Instant
    /// Whether the next epoch may have lost its first sentences. It is nil until the first byte has come.
    private var mayBeCut: Bool?
    private var held: (epoch: Epoch, arrival: Instant)?

    init(openedAt opened: Instant) { self.opened = opened }

    var deadline: Instant? { held.map { $0.arrival + Self.longestHold } }

    mutating func heard(_ byte: UInt8, at now: Instant) {
        guard mayBeCut == nil else { return }
        let startsMessage = byte == UInt8(ascii: "$") || byte == UBXFrame.firstSyncByte
        mayBeCut = !startsMessage || now - opened < Self.suspiciouslySoon
    }

    mutating func take(_ epoch: Epoch, arrival: Instant, pass: (Epoch, Instant) -> Void) {
        held?.epoch.takeDate(from: epoch)
        if held?.epoch.fix?.statesQuality == false, epoch.fix?.statesQuality == true { held = nil }
        release(to: pass)
        defer { mayBeCut = false }
        guard mayBeCut == true, let fix = epoch.fix, fix.time.date == nil || !fix.statesQuality else {
            return pass(epoch, arrival)
        }
        held = (epoch, arrival)
    }

    /// Passes on the held epoch, if there is one, without repairing it.
    mutating func release(to pass: (Epoch, Instant) -> Void) {
        guard let (epoch, arrival) = held else { return }
        held = nil
        pass(epoch, arrival)
    }
}

/// Keeps the latest epoch, so that it can be passed on again while a frozen receiver repeats it. The decoder delivers
/// no epoch for such repeats, because they all state the same time.
struct RepeatedEpoch {
    private static let period: Duration = .seconds(1)

    private(set) var epoch: Epoch?
    /// The decoder's count of repeated positions after the previous read.
    private var count: Int = 0
    /// When the repeats began, or when the epoch was last passed on again.
    private var since: Instant?

    mutating func note(_ latest: Epoch) {
        epoch = latest
        since = nil
    }

    /// Takes the decoder's count of repeats after a read. Returns true once for each second in which they go on.
    mutating func isDue(count latest: Int, at now: Instant) -> Bool {
        guard latest != count else { return false }
        count = latest
        let start = since ?? now
        let isDue = now - start >= Self.period
        since = isDue ? now : start
        return isDue
    }
}

extension Fix {
    /// Only GGA and GNS count the satellites.
    fileprivate var statesQuality: Bool { satellitesUsed != nil }
}

extension Epoch {
    /// Takes the date from an epoch that came soon after, allowing for a midnight between the two.
    mutating func takeDate(from later: Epoch) {
        guard let own = time, let next = later.time, next.date != nil else { return }
        let dated = next.advanced(by: own.elapsed(since: next))
        time = dated
        fix?.time = dated
        if let nextFix = later.fix { fix?.rollover = nextFix.rollover }
    }
}
