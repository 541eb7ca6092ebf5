import Geo
import PinfixLinux
import PinfixLocation
import PinfixReceiver

/// Lets many stations hear one source. The source is read once each turn, and none of them opens or closes it.
final class Tap: EpochSource {
    let source: any EpochSource
    private var events: [(event: Locator.Event, time: Instant)] = []

    init(_ source: any EpochSource) { self.source = source }

    var isLive: Bool { source.isLive }
    var deadline: Instant? { source.deadline }
    var diagnosis: Diagnosis? { source.diagnosis }
    var link: Link? { source.link }
    var satellites: [Satellite] { source.satellites }

    func fill(at now: Instant, poller: Poller) {
        events.removeAll(keepingCapacity: true)
        source.advance(to: now, poller: poller) { events.append(($0, $1)) }
    }

    func time(at now: Instant) -> Instant { source.time(at: now) }
    func open(at now: Instant) {}
    func close(_ rest: Rest, at now: Instant) {}
    func watch(with poller: inout Poller) {}

    func advance(to now: Instant, poller: Poller, deliver: (Locator.Event, Instant) -> Void) {
        for (event, time) in events { deliver(event, time) }
    }
}
