import Geo
import Glibc
import PinfixEngine
import PinfixLinux
import PinfixLocation
import PinfixReceiver
import PinfixRecords
import PinfixText

/// `pinfix set-clock`: listens until the receiver's time can be trusted, and steps the system's clock to it.
package final class ClockSetter: EventHandler {
    /// A sentence comes up to half a second after the time that it names, so a smaller step could make things worse.
    private static let smallestStep: Double = 0.5

    private let engine: Engine
    private let timeLimit: Duration
    private let end: Instant
    private let waitsForPort: Bool
    private var check: TimeCheck = TimeCheck()
    private var doubt: TimeCheck.Doubt = .noFix
    /// The receiver's time minus the monotonic clock's. It stays valid if another program steps the wall clock
    /// meanwhile.
    private var offset: Duration?

    /// With `waitsForPort`, a port that cannot be opened is no error until `timeLimit`: it may be plugged in a little
    /// later.
    package init(source: any EpochSource, timeLimit: Duration, waitsForPort: Bool) {
        engine = Engine(source: source, clock: KernelClock())
        self.timeLimit = timeLimit
        self.waitsForPort = waitsForPort
        end = engine.clock.now + timeLimit
        engine.onTraffic = { [unowned self] traffic in
            if case .epoch(let epoch, let began, let load) = traffic { take(epoch, began: began, load: load) }
        }
    }

    /// Returns what it did, in words for people.
    package func run(isDryRun: Bool) throws(Failure) -> String {
        try listen()
        guard let offset, !engine.clock.isSynchronised else {
            return "The clock is synchronised, so it was left alone."
        }
        let step = offset + Clocks.monotonic - Clocks.wall
        let size = abs(step.inSeconds)
        let before = engine.clock.wall
        guard size > Self.smallestStep else {
            return "The clock is right to within half a second, so it was left alone: \(before.iso8601)."
        }
        let direction = step > .zero ? "forward" : "back"
        let after = before.advanced(by: step)
        let move = "\(direction) by \(size.spelled(decimals: 1)) s, from \(before.iso8601) to \(after.iso8601)"
        if isDryRun { return "The clock would be stepped \(move). Nothing was changed." }
        do { try Clocks.stepWall(by: step) } catch {
            let status: ExitStatus = error.isPermission ? .permission : .inputOutput
            throw Failure(status, "Cannot step the clock \(move): \(error.reason).", remedy: "Use sudo.")
        }
        return "Stepped the clock \(move)."
    }

    /// The wait also ends if something else, such as NTP, synchronises the clock first.
    package func prepare(_ poller: inout Poller, at now: Instant) throws(Failure) -> Bool {
        guard offset == nil, !engine.clock.isSynchronised else { return false }
        engine.watch(with: &poller, at: now)
        poller.wake(at: end)
        let isOver = end <= now
        if let diagnosis = engine.diagnosis, isOver || diagnosis.preventsListening && !waitsForPort {
            var failure = diagnosis.failure
            failure.cause = "The clock was not set. " + failure.cause
            throw failure
        }
        guard isOver else { return true }
        throw Failure(
            .noFix, "The clock was not set in \(timeLimit.inSeconds.spelled(decimals: 0)) s. \(doubt.message)")
    }

    package func advance(to now: Instant, poller: Poller) { _ = engine.advance(to: now, poller: poller) }

    package func handle(signal: CInt, at now: Instant) throws(Failure) {
        throw Failure(.noFix, "Interrupted, so the clock was not set.")
    }

    private func listen() throws(Failure) {
        engine.isWatched = true
        defer {
            engine.isWatched = false
            engine.updateSource(at: engine.clock.now)
        }
        try EventLoop(catching: [SIGINT, SIGTERM, SIGHUP]).run(self)
    }

    private func take(_ epoch: Epoch, began: Instant, load: LineLoad) {
        do throws(TimeCheck.Doubt) {
            let time = try check.time(of: epoch, began: began, load: load, today: engine.clock.wall.date)
            offset = time - began.sinceStart
        } catch {
            doubt = error
        }
    }
}
