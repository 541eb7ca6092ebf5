import Geo
import Glibc
import PinfixBoards
import PinfixControl
import PinfixEngine
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixReceiver
import PinfixRecords
import PinfixSettings
import PinfixText

extension Command {
    static let setClock: Command = Command(
        "set-clock", summary: "Step the system's clock once, to the receiver's time",
        details: """
            Waits for a fix whose time holds steady, steps the clock to within about half a second, and says what it \
            did. It leaves a synchronised clock alone. While the service runs, the time comes through the service.

            'sudo pinfix setup --set-clock' makes this happen at each boot.
            """,
        options: [Option("dry-run", letter: "n", help: "Only say how far the clock is out.")],
        settings: receiverSettings + ["timeout", "cold-start"]
    ) { arguments throws(Failure) in
        let settings = try Settings(arguments)
        guard settings.receiver.replay == nil else {
            throw Failure(.settings, "A saved log sets no clock.", remedy: "Name the receiver with --device.")
        }
        // At boot it must not take the port from under the service's first search.
        let namesDevice = arguments.settings.contains { $0.name == "device" }
        let service = namesDevice ? settings.serviceHoldingPort : settings.runningService
        let source =
            if let service { service } else {
                settings.receiver.makeSource(headerUART: try Board.find(settings.board)?.uart)
            }
        let wait = TimeWait(
            source: source, limit: settings.locator.coldStart + settings.locator.timeout, waitsForPort: service != nil)
        try Console.print(try stepClock(by: try wait.run(), isDryRun: arguments.has("dry-run")))
        return .done
    }
}

/// Returns what it did, for people.
private func stepClock(by step: Duration?, isDryRun: Bool) throws(Failure) -> String {
    guard let step else { return "The clock is synchronised, so it was left alone." }
    let size = abs(step.inSeconds)
    let times = [Clocks.wall, Clocks.wall + step].map { Timestamp(unixMilliseconds: $0.wholeMilliseconds).iso8601 }
    // A sentence comes up to half a second after the time that it names, so a smaller step could make things worse.
    guard size > 0.5 else { return "The clock is right to within half a second, so it was left alone: \(times[0])." }
    let move = "\(step > .zero ? "forward" : "back") by \(size.spelled(decimals: 1)) s, from \(times[0]) to \(times[1])"
    guard !isDryRun else { return "The clock would be stepped \(move). Nothing was changed." }
    do throws(Errno) { try Clocks.stepWall(by: step) } catch {
        throw Failure(
            error.isPermission ? .permission : .inputOutput, "Cannot step the clock \(move): \(error.reason). Use sudo."
        )
    }
    return "Stepped the clock \(move)."
}

/// Listens until the receiver's time can be trusted, or the clock has been synchronised by other means.
private final class TimeWait: EventHandler {
    private let engine: Engine
    private let limit: Duration
    private let end: Instant
    /// The service's receiver may be plugged in, or powered, a little later.
    private let waitsForPort: Bool
    private var check: TimeCheck = TimeCheck()
    private var doubt: TimeCheck.Doubt = .noFix
    /// The receiver's time less the monotonic clock's, which holds whatever else steps the wall clock meanwhile.
    private var lead: Duration?

    init(source: any EpochSource, limit: Duration, waitsForPort: Bool) {
        engine = Engine(source: source, addresses: AddressCache(indexPaths: []), clock: KernelClock())
        self.limit = limit
        self.waitsForPort = waitsForPort
        end = engine.clock.now + limit
        engine.isWatched = true
        engine.onTraffic = { [unowned self] in if case .epoch(let epoch, let began) = $0 { take(epoch, began: began) } }
    }

    /// The step that would make the clock right, or nil if it is synchronised.
    func run() throws(Failure) -> Duration? {
        defer {
            engine.isWatched = false
            engine.updateSource(at: engine.clock.now)
        }
        try EventLoop(catching: [SIGINT, SIGTERM, SIGHUP]).run(self)
        return engine.clock.isSynchronised ? nil : lead.map { $0 + Clocks.monotonic - Clocks.wall }
    }

    func prepare(_ poller: inout Poller, at now: Instant) throws(Failure) -> Bool {
        guard lead == nil, !engine.clock.isSynchronised else { return false }
        engine.watch(with: &poller, at: now)
        poller.wake(at: end)
        if let diagnosis = engine.diagnosis, end <= now || diagnosis.preventsListening && !waitsForPort {
            throw Failure(diagnosis.failure.status, "The clock was not set. \(diagnosis.failure.message)")
        }
        guard end <= now else { return true }
        throw Failure(.noFix, "The clock was not set in \(limit.inSeconds.spelled(decimals: 0)) s. \(doubt.message)")
    }

    func advance(to now: Instant, poller: Poller) { engine.advance(to: now, poller: poller) }

    func handle(signal: CInt, at now: Instant) throws(Failure) {
        throw Failure(.noFix, "Interrupted, so the clock was not set.")
    }

    private func take(_ epoch: Epoch, began: Instant) {
        do throws(TimeCheck.Doubt) {
            lead = try check.time(of: epoch, began: began, today: engine.clock.wall.date) - began.sinceStart
        } catch {
            doubt = error
        }
    }
}
