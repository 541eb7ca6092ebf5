import Geo

/// Mends the first epoch of a port that was opened in the middle of a burst.
///
/// That epoch can lack its date (RMC), or what would show its fix to be weak (GGA). It waits for the next, which tells
/// whether the receiver ever states more.
struct LateJoin {
    /// Bytes that come this soon after the opening were probably already on their way.
    private static let suspiciouslySoon: Duration = .milliseconds(50)
    private static let patience: Duration = .milliseconds(1500)

    private let opened: Instant
    /// Nil until the first byte has come.
    private var mayBeCut: Bool?
    private var held: (epoch: Epoch, arrival: Instant)?

    init(openedAt opened: Instant) { self.opened = opened }

    var deadline: Instant? { held.map { $0.arrival + Self.patience } }

    mutating func heard(_ byte: UInt8, at now: Instant) {
        mayBeCut = mayBeCut ?? (byte != UInt8(ascii: "$") || now - opened < Self.suspiciouslySoon)
    }

    mutating func take(_ epoch: Epoch, arrival: Instant, pass: (Epoch, Instant) -> Void) {
        if let time = held?.epoch.time, let next = epoch.time, next.date != nil {
            let dated = next.advanced(by: time.elapsed(since: next))
            held?.epoch.time = dated
            held?.epoch.fix?.time = dated
        }
        if held?.epoch.fix?.statesQuality == false, epoch.fix?.statesQuality == true { held = nil }
        release(to: pass)
        defer { mayBeCut = false }
        guard mayBeCut == true, let fix = epoch.fix, fix.time.date == nil || !fix.statesQuality else {
            return pass(epoch, arrival)
        }
        held = (epoch, arrival)
    }

    /// Passes on the epoch that waits, as it is.
    mutating func release(to pass: (Epoch, Instant) -> Void) {
        guard let (epoch, arrival) = held else { return }
        held = nil
        pass(epoch, arrival)
    }
}

extension Fix {
    /// Only GGA and GNS count the satellites.
    fileprivate var statesQuality: Bool { satellitesUsed != nil }
}
