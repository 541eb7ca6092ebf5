import Geo
import PinfixJournal
import PinfixLinux
import PinfixLocation

/// Runs one hook program, as its `HookSchedule` decides.
final class HookRunner {
    private enum State {
        case idle
        /// `limit` is when `hook-timeout` is over. It is nil while the program is being loaded.
        case running(any HookProcess, limit: Instant?)
        /// The program has been killed, and has yet to be reaped.
        case killed(any HookProcess)
    }

    /// Only its arguments may change.
    var command: [String] { didSet { keeper?.rename(to: command) } }
    let name: HookName
    var schedule: HookSchedule
    /// Nil unless the hook has a place in a journal.
    var keeper: PlaceKeeper?

    private let launch: HookLauncher
    private var state: State = .idle

    init(_ command: [String], schedule: HookSchedule, launch: @escaping HookLauncher) {
        self.command = command
        name = HookName(command)
        self.schedule = schedule
        self.launch = launch
    }

    var isBusy: Bool {
        guard case .idle = state else { return true }
        return schedule.nextTry != nil || keeper?.isSaving == true
    }

    func takeWarnings() -> [String] { (schedule.takeWarnings() + (keeper?.takeWarnings() ?? [])).map(name.sentence) }

    /// Takes up `journal`, unless the hook has a place in it already. Its lines after `end` will be noted.
    func follow(_ journal: String, endingAt end: JournalPlace) {
        guard keeper?.journal != journal else { return }
        schedule.changeJournal(endingAt: end)
        keeper = PlaceKeeper(for: command, journal: journal, endingAt: end)
    }

    /// Moves on until there is something to wait for.
    func advance(_ poller: inout Poller, timeLimit: Duration, indexPaths: [String], at now: Instant) {
        while advanceProcess(&poller, timeLimit: timeLimit, at: now) {
            guard keeper?.restore(&schedule, poller: &poller) ?? true else { return }
            keeper?.read(into: &schedule, indexPaths: indexPaths, poller: &poller, at: now)
            guard let event = schedule.begin(at: now) else {
                poller.wake(at: schedule.nextTry)
                break
            }
            state = .running(launch(command, event), limit: nil)
        }
        keeper?.save(schedule, poller: &poller, at: now)
    }

    func kill() {
        if case .running(let process, _) = state { process.kill() }
    }

    /// Returns whether the hook is free for another run.
    private func advanceProcess(_ poller: inout Poller, timeLimit: Duration, at now: Instant) -> Bool {
        switch state {
        case .idle: return true
        case .killed(let process):
            guard case .ended = process.progress(&poller) else { return false }
        case .running(let process, let knownLimit):
            switch process.progress(&poller) {
            case .starting: return false
            case .ended(let ending): schedule.finish(ending, at: now)
            case .running:
                let limit = knownLimit ?? now + timeLimit
                let deadline = min(limit, schedule.cutOff(at: now) ?? limit)
                guard deadline <= now else {
                    state = .running(process, limit: limit)
                    poller.wake(at: deadline)
                    return false
                }
                process.kill()
                if limit <= now { schedule.finish(.timedOut, at: now) } else { schedule.interrupt(at: now) }
                state = .killed(process)
                return advanceProcess(&poller, timeLimit: timeLimit, at: now)
            }
        }
        state = .idle
        return true
    }
}
