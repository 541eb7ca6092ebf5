import Geo
import PinfixDaemon
import PinfixLinux

/// The reading thread's poll loop: one source, and a station for each caller.
final class Pump {
    private let tap: Tap
    private let configuration: GPS.Configuration
    private let addresses: AddressBook
    private let bell: Bell
    private var subscriptions: [Subscription] = []
    private var poller: Poller = Poller()

    init(source: GPS.Source, configuration: GPS.Configuration, bell: Bell) {
        tap = Tap(source.make(acceptsMissingChecksums: configuration.acceptsMissingChecksums))
        addresses = AddressBook(indexPaths: configuration.indexPaths)
        self.configuration = configuration
        self.bell = bell
    }

    /// Whether nobody listens, and so the source is closed.
    var isIdle: Bool { subscriptions.isEmpty }

    func turn(admitting callers: [Switchboard.Caller]) {
        if callers.isEmpty { advance(to: wait()) }
        for caller in callers {
            let now: Instant = .now
            if isIdle { tap.source.open(at: now) }
            subscriptions.append(
                Subscription(caller, configuration: configuration, source: tap, addresses: addresses, at: now))
        }
        retire()
    }

    private func wait() -> Instant {
        let now: Instant = .now
        poller.removeAll()
        poller.add(bell.descriptor.number)
        if !subscriptions.contains(where: { $0.mailbox.holdsUpSource }) { tap.source.watch(with: &poller) }
        let due = subscriptions.reduce(nil) { Instant.earliest($0, $1.station.deadline(at: now)) }
        poller.wait(timeout: due.map { $0 - now })
        if poller.isReady(bell.descriptor.number) { bell.silence() }
        return .now
    }

    private func advance(to now: Instant) {
        tap.fill(at: now, poller: poller)
        for subscription in subscriptions {
            subscription.station.advance(to: now, poller: poller)
            subscription.station.settle(at: now)
        }
    }

    private func retire() {
        let ended = subscriptions.filter { $0.isOver }
        guard !ended.isEmpty else { return }
        let errors = ended.map { $0.error }
        subscriptions.removeAll { subscription in ended.contains { $0 === subscription } }
        if isIdle { tap.source.close(.end(retry: nil), at: .now) }
        for (subscription, error) in zip(ended, errors) { subscription.mailbox.finish(throwing: error) }
    }
}
