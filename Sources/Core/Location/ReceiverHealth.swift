/// What one opening of the port has shown about the receiver.
struct ReceiverHealth {
    private(set) var trouble: ReceiverTrouble? = .noData
    private var hasTalked: Bool = false
    private var mostHeard: Int?

    mutating func note(_ trouble: ReceiverTrouble?) {
        self.trouble = trouble
        if trouble == nil { hasTalked = true }
    }

    mutating func note(_ epoch: Epoch) {
        note(nil)
        if let heard = epoch.satellitesHeard { mostHeard = max(mostHeard ?? 0, heard) }
    }

    /// Why there is no fix.
    var failure: SearchFailure {
        switch trouble {
        case let trouble? where !hasTalked: .receiver(trouble)
        // Advice about the sky would mislead someone whose receiver has fallen out of its socket.
        case .noReceiver?: .receiver(.noReceiver)
        case .permission?, .busy?, .noData?, .notNMEA?, nil: .noSignal(mostHeard: mostHeard)
        }
    }
}
