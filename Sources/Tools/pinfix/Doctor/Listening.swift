import Geo
import Glibc
import PinfixDaemon
import PinfixLinux
import PinfixReceiver

/// A wait that a signal ends, so that the port and the LEDs are left in order.
struct Waiter {
    private(set) var poller: Poller = Poller()
    private let signals: Signals? = try? Signals([SIGINT, SIGTERM, SIGHUP])

    mutating func wait(until deadline: Instant?, watching add: (inout Poller) -> Void) throws(Failure) -> Instant {
        poller.removeAll()
        poller.add(signals?.descriptor.number)
        add(&poller)
        poller.wait(timeout: deadline.map { $0 - .now })
        guard signals?.next() == nil else { throw Failure(.noFix, "Interrupted before every check was made.") }
        return .now
    }
}

extension Observation {
    /// Opens the port and listens for as long as `vigil` asks.
    init(listeningTo receiver: SerialReceiver, vigil: Vigil) throws(Failure) {
        self.init()
        var vigil = vigil
        var waiter = Waiter()
        var now: Instant = .now
        receiver.open(at: now)
        defer { receiver.close(.end(retry: nil), at: .now) }
        while true {
            link = receiver.link
            diagnosis = receiver.diagnosis
            satellites = receiver.satellites
            counts = receiver.talker?.decoder.counts
            if vigil.isOver(after: self, at: now) { return }
            let deadline = Instant.earliest(receiver.deadline, now + .milliseconds(250))
            now = try waiter.wait(until: deadline) { receiver.watch(with: &$0) }
            receiver.advance(to: now, poller: waiter.poller) { event, _ in
                if case .epoch(let epoch, _) = event {
                    fix = epoch.fix
                    mayLackSky = epoch.satellitesHeard == nil
                }
            }
        }
    }

    /// Has the service open the port, which it does while anyone watches.
    init(askingServiceOn socket: String, baud: Int?, vigil: Vigil) throws(Failure) {
        var client = try ControlClient(.watch, socket: socket)
        var vigil = vigil
        repeat {
            self = Observation(try client.next(), baud: baud)
        } while !vigil.isOver(after: self, at: .now)
    }
}
