import Geo

/// What is known about the receiver since the port was last opened. It explains why there is no fix.
struct ReceiverHealth {
    private(set) var trouble: ReceiverTrouble? = .noData
    /// Whether any NMEA has arrived.
    private var hasTalked: Bool = false
    /// The greatest number of satellites that any epoch has heard.
    private var mostHeard: Int?
    private var refusals: RefusalTally = RefusalTally()

    /// Why the arriving NMEA gives no fix, if the reason is something other than a lack of satellites.
    var refusal: Refusal? {
        guard refusals.hasEpochs || trouble == nil else { return nil }
        return refusals.reason
    }

    mutating func note(_ trouble: ReceiverTrouble?) {
        self.trouble = trouble
        if trouble == nil { hasTalked = true }
    }

    mutating func note(_ epoch: Epoch) {
        note(nil)
        refusals.note(epoch)
        if let heard = epoch.satellitesHeard { mostHeard = max(mostHeard ?? 0, heard) }
    }

    /// Why there is no fix.
    var failure: SearchFailure {
        switch trouble {
        case let trouble? where !hasTalked: .receiver(trouble)
        // If the receiver was unplugged or froze after it had sent NMEA, advice about the sky would mislead.
        case .noReceiver?: .receiver(.noReceiver)
        case .frozen?: .receiver(.frozen)
        case .permission?, .busy?, .noData?, .notNMEA?, nil:
            refusal.map(SearchFailure.noPosition) ?? .noSignal(mostHeard: mostHeard)
        }
    }
}

/// Decides whether the lack of a fix is due to positions that pinfix has refused, or simply to a poor signal.
package struct RefusalTally: Sendable {
    /// After a single refused epoch, this many epochs that simply have no fix make the signal the reason again.
    /// For example, a receiver may use dead reckoning for a moment as it enters a tunnel.
    private static let leastWeight: Int = 3
    /// After any number of refused epochs, it takes no more than this many: ten minutes at 1 Hz.
    private static let mostWeight: Int = 600

    /// The latest refusal that still counts. It starts as `noSentence`, because sentences that make no epoch at all,
    /// such as AIS, hold no position either.
    package private(set) var reason: Refusal? = .noSentence
    package private(set) var hasEpochs: Bool = false
    /// It goes up with each refused epoch, and down with each one that simply has no fix. At zero, `reason` is dropped.
    private var weight: Int = 0

    package init() {}

    package mutating func note(_ epoch: Epoch) {
        hasEpochs = true
        switch epoch.refusal {
        case .noSentence?: if weight == 0 { reason = .noSentence }
        case let refusal?:
            reason = refusal
            weight = min(max(weight + 1, Self.leastWeight), Self.mostWeight)
        case nil:
            weight = epoch.fix == nil ? max(weight - 1, 0) : 0
            if weight == 0 { reason = nil }
        }
    }
}
