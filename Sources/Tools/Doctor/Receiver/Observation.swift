import Geo
import NMEA
import PinfixControl
import PinfixEngine
import PinfixLinux
import PinfixLocation
import PinfixReceiver

/// What doctor has learnt about the receiver, by listening to it or by asking the service.
struct Observation: Sendable {
    static let satellitesForFix: Int = 4

    var link: Link?
    var diagnosis: Diagnosis?
    var satellites: [Satellite] = []
    var fix: Fix?
    /// True if an empty `satellites` does not prove a lack of signal, because the receiver may send no GSV sentences.
    var mayNotListSatellites: Bool = false
    var listener: Listener = .doctor
    /// The decoder's counts. They are known only if doctor has opened a serial port itself.
    var counts: EpochDecoder.Counts?
    /// Why the positions that arrive are not accepted. It is known only if doctor listens itself.
    var refusal: Refusal?
    /// The service's message, if its last search or track received sentences but no usable position.
    var earlierRefusal: String?

    var port: String? { link?.path ?? diagnosis?.port }
    var heard: [Satellite] { satellites.filter { $0.strength > 0 } }
    var hasFix: Bool { fix != nil || satellites.filter { $0.isUsed }.count >= Self.satellitesForFix }
}

extension Observation {
    init(_ status: Status) {
        listener = .service
        link = status.link
        diagnosis = status.waiting
        satellites = status.satellites
        if status.age?.isStale == false { fix = status.position?.place?.position.fix }
        if let problem = status.problem, problem.code == .noPosition { earlierRefusal = problem.message }
        // A service that is not searching reports satellites but takes no fix. If it lists none, the receiver may
        // have a fix all the same.
        mayNotListSatellites = status.state == .idle || status.state == .done
    }

    /// Watches the service until the timer is over. The service keeps the receiver open while anyone watches.
    init(askingServiceOn socket: String, timer: ListeningTimer) throws(Failure) {
        var client = try ControlClient(.watch, socket: socket)
        var timer = timer
        repeat {
            self = Observation(try client.next())
        } while !timer.isOver(after: self, at: KernelClock().now)
    }

    /// Opens the receiver and listens until the timer is over.
    init(listeningTo receiver: any EpochSource, timer: ListeningTimer) throws(Failure) {
        var timer = timer
        var observation = Observation()
        let engine = Engine(source: receiver, clock: KernelClock())
        var refusals = RefusalTally()
        engine.onEpoch = { epoch, _ in
            refusals.note(epoch)
            observation.refusal = refusals.reason
            observation.fix = epoch.fix
            observation.mayNotListSatellites = epoch.satellitesHeard == nil
        }
        engine.isWatched = true
        defer {
            engine.isWatched = false
            engine.updateSource(at: KernelClock().now)
        }
        try WaitingCheck { poller, now in
            engine.watch(with: &poller, at: now)
            observation.link = receiver.link
            observation.diagnosis = engine.diagnosis
            observation.satellites = receiver.satellites
            observation.counts = (receiver as? SerialReceiver)?.counts
            return !timer.isOver(after: observation, at: now)
        } advance: { now, poller in
            _ = engine.advance(to: now, poller: poller)
        }.run()
        self = observation
    }
}
