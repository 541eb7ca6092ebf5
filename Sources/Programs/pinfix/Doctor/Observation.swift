import Geo
import Glibc
import NMEA
import PinfixControl
import PinfixEngine
import PinfixLinux
import PinfixLocation
import PinfixReceiver

/// What has been heard of the receiver, on its port or through the service.
struct Observation: Sendable {
    var link: Link?
    var diagnosis: Diagnosis?
    var satellites: [Satellite] = []
    var fix: Fix?
    /// Whether an empty sky proves nothing, because the receiver may not list its satellites.
    var mayLackSky: Bool = false
    var isFromService: Bool = false
    /// Only the port tells these.
    var counts: EpochDecoder.Counts?
    var refusal: Refusal?
    /// Why the service's last search, or its track, got no position from the NMEA.
    var earlierRefusal: String?

    var port: String? { link?.path ?? diagnosis?.port }
    var heard: [Satellite] { satellites.filter { $0.strength > 0 } }
    var hasFix: Bool { fix != nil || satellites.filter { $0.isUsed }.count >= 4 }
}

extension Observation {
    init(_ status: Status) {
        isFromService = true
        link = status.link
        diagnosis = status.waiting
        satellites = status.satellites
        fix = status.age?.isStale == false ? status.position?.place?.position.fix : nil
        earlierRefusal = status.problem?.code == .noPosition ? status.problem?.message : nil
        // A service at rest reads the sky for a watcher, but takes no fix.
        mayLackSky = status.state == .idle || status.state == .done
    }

    /// Has the service open the port, which it does while anyone watches.
    init(askingServiceOn socket: String, timer: ListeningTimer) throws(Failure) {
        var client = try ControlClient(.watch, socket: socket)
        var timer = timer
        repeat { self = Observation(try client.next()) } while !timer.isOver(after: self, at: KernelClock().now)
    }

    /// Opens the port and listens for as long as the timer asks.
    init(listeningTo receiver: any EpochSource, timer: ListeningTimer) throws(Failure) {
        var timer = timer
        var observation = Observation()
        let engine = Engine(source: receiver, addresses: AddressCache(indexPaths: []), clock: KernelClock())
        var refusals = RefusalTally()
        engine.onEpoch = { epoch, _ in
            refusals.note(epoch)
            observation.refusal = refusals.reason
            observation.fix = epoch.fix
            observation.mayLackSky = epoch.satellitesHeard == nil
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
            engine.advance(to: now, poller: poller)
        }.run()
        self = observation
    }
}

/// A check that waits. A signal ends it with an error, so that it leaves the port and the LEDs in order.
final class WaitingCheck: EventHandler {
    private let onPrepare: (inout Poller, Instant) -> Bool
    private let onAdvance: (Instant, Poller) -> Void

    init(prepare: @escaping (inout Poller, Instant) -> Bool, advance: @escaping (Instant, Poller) -> Void) {
        onPrepare = prepare
        onAdvance = advance
    }

    /// Takes four turns a second or more, until `prepare` returns false.
    func run() throws(Failure) { try EventLoop(catching: [SIGINT, SIGTERM, SIGHUP]).run(self) }

    func prepare(_ poller: inout Poller, at now: Instant) -> Bool {
        poller.wake(at: now + .milliseconds(250))
        return onPrepare(&poller, now)
    }

    func advance(to now: Instant, poller: Poller) { onAdvance(now, poller) }

    func handle(signal: CInt, at now: Instant) throws(Failure) {
        throw Failure(.noFix, "Interrupted before every check was made.")
    }
}

/// Decides when enough has been heard.
struct ListeningTimer {
    static let limit: Duration = .seconds(30)

    private enum Stage { case starting, closed, connecting, waking, silent, noisy, understood, talking }

    private let start: Instant
    private let detectsBaud: Bool
    /// How long a port may take to appear, as one does whose power has just been switched on.
    private let grace: Duration
    private var stage: (Stage, since: Instant)

    init(at now: Instant, detectsBaud: Bool, grace: Duration = .zero) {
        start = now
        self.detectsBaud = detectsBaud
        self.grace = grace
        stage = (.starting, now)
    }

    mutating func isOver(after observation: Observation, at now: Instant) -> Bool {
        let current: Stage =
            switch observation.diagnosis {
            case nil where observation.link != nil: .talking
            case nil: .starting
            case .link(_, .connecting)?: .connecting
            case .link(_, .notStarted)?: .waking
            case .silent?, .log?, .link(_, .nothingSent)?, .link(_, .gpsdIdle)?: .silent
            case .noise?: .noisy
            case let diagnosis?: diagnosis.preventsListening ? .closed : .understood
            }
        if current != stage.0 { stage = (current, now) }
        return now - start >= Self.limit || now - stage.since >= timeout(for: observation)
    }

    private func timeout(for observation: Observation) -> Duration {
        switch stage.0 {
        case .closed: return grace
        case .starting, .silent: return .seconds(5)
        // Long enough for a name's look-up, and for two addresses that do not answer.
        case .connecting: return .seconds(12)
        // A slow modem takes the commands only at their second sending.
        case .waking: return .seconds(15)
        // Each baud rate gets a whole burst.
        case .noisy: return detectsBaud ? .seconds(20) : .seconds(3)
        case .understood: return .milliseconds(2500)
        // The first burst may have been cut, and a slow receiver's next takes seconds.
        case .talking where observation.refusal != nil: return .seconds(6)
        case .talking:
            // One more burst completes the sky. Some receivers list it only every 5 s, and a cold one fills it slowly.
            let isClear = observation.heard.count >= (observation.hasFix ? 1 : 4)
            return isClear ? .milliseconds(1200) : observation.hasFix ? .seconds(6) : .seconds(10)
        }
    }
}
