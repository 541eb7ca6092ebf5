import Geo

/// What one opening of the port has shown about the receiver.
struct ReceiverHealth {
    private(set) var trouble: ReceiverTrouble? = .noData
    private var hasTalked: Bool = false
    private var mostHeard: Int?
    private var refusals: RefusalTally = RefusalTally()

    /// Why the NMEA that arrives gives no fix, when the sky is not the reason.
    var refusal: Refusal? { refusals.hasEpochs || trouble == nil ? refusals.reason : nil }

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
        // Advice about the sky would mislead someone whose receiver has fallen out of its socket.
        case .noReceiver?: .receiver(.noReceiver)
        case .frozen?: .receiver(.frozen)
        case .permission?, .busy?, .noData?, .notNMEA?, nil:
            refusal.map(SearchFailure.noPosition) ?? .noSignal(mostHeard: mostHeard)
        }
    }
}

/// Finds what has been refused since the last fix.
package struct RefusalTally: Sendable {
    /// Sentences that make no epoch, such as AIS, hold no position either.
    package private(set) var reason: Refusal? = .noSentence
    package private(set) var hasEpochs: Bool = false
    /// How many more epochs that plainly have no fix make the sky the reason again. A receiver may reckon for a moment
    /// as it enters a tunnel.
    private var weight: Int = 0

    package init() {}

    package mutating func note(_ epoch: Epoch) {
        hasEpochs = true
        switch epoch.refusal {
        case .noSentence?: if weight == 0 { reason = .noSentence }
        case let refusal?:
            reason = refusal
            weight = min(max(weight, 2) + 1, 600)
        case nil:
            weight = epoch.fix == nil ? max(weight - 1, 0) : 0
            if weight == 0 { reason = nil }
        }
    }
}
