import Geo
import Glibc
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixSettings

/// Runs the user's programs for events, and never waits for them. Each program gets its events one by one.
package final class Hooks: EventHandler {
    /// Who runs the hooks.
    package enum Owner {
        /// The service, whose hooks get their places in its journal from `resume` and `note`.
        case service
        /// `once` or `track`, whose hooks have only what waits in memory.
        case command
    }

    /// How many events may wait in memory for a hook. A saved log outruns the quickest hook, but it has an end.
    private static let liveLimit: Int = 256
    private static let replayLimit: Int = 20_000
    /// The limit for events that the journal has deferred or failed to write. It is above what the journal holds back.
    private static let unstoredLimit: Int = 4096

    private let owner: Owner
    private let isLive: Bool
    private let launch: HookLauncher
    private let warn: (String) -> Void
    private var settings: HookSettings = HookSettings()
    private var indexPaths: [String] = []
    private var runners: [HookRunner] = []
    private var sounding: SoundingAlarms = SoundingAlarms()
    /// The journal, and the place after its last line. Nil until one of its lines is known.
    private var journal: (path: String, end: JournalPlace)?
    /// When the hooks that are still running are killed. It is set only while pinfix is ending.
    private var end: Instant?

    /// `warn` takes the warnings that nobody has taken with `takeWarnings` while `finish` runs.
    package init(for owner: Owner, isLive: Bool, launch: @escaping HookLauncher, warn: @escaping (String) -> Void) {
        self.owner = owner
        self.isLive = isLive
        self.launch = launch
        self.warn = warn
        // If the parent process ignored SIGCHLD, this one has inherited that, and would never see a hook end.
        signal(SIGCHLD, SIG_DFL)
    }

    /// The hooks that are failing, each with a message that says how.
    package var faults: [(command: [String], fault: HookFault, message: String)] {
        runners.filter(isNamed).compactMap { runner in
            runner.schedule.fault.map { (runner.command, $0, runner.name.sentence($0.predicate)) }
        }
    }

    /// Call it after `advance`.
    package func takeWarnings() -> [String] { runners.flatMap { $0.takeWarnings() } }

    /// A program that the settings no longer name still gets the events that wait for it in memory, and the end of an
    /// alarm that it was told of.
    package func apply(_ new: Settings, at now: Instant) {
        let removed = runners.filter { isNamed($0) && !new.hooks.commands.contains($0.command) }
        settings = new.hooks
        indexPaths = new.indexPaths
        for runner in removed {
            runner.keeper = nil
            runner.schedule.windUp(patience: .zero, at: now)
        }
        if !removed.isEmpty, let path = journal?.path {
            try? WorkerThread().submit { [settings] in BookmarkFile.removeAll(beside: path, except: settings.commands) }
        }
        // The journal says where it writes only while there are hooks.
        if settings.commands.isEmpty { journal = nil }
        runners.removeAll { !isNamed($0) && !$0.isBusy && !$0.schedule.isSounding }
        for command in settings.commands {
            let runner = runners.first { $0.command == command } ?? addRunner(for: command)
            runner.schedule.wanted = settings.events
            runner.schedule.refresh()
            if let journal { runner.follow(journal.path, endingAt: journal.end) }
        }
    }

    /// Lets each hook go on from its place in the journal. It waits for the disk, so call it before the loop runs, and
    /// before the first write. Unless `areSettingsWhole`, hooks may be missing from them, and those keep their places.
    package func resume(journal path: String, areSettingsWhole: Bool) {
        if areSettingsWhole { BookmarkFile.removeAll(beside: path, except: settings.commands) }
        guard !runners.isEmpty, let end = JournalPlace(endOf: path) else { return }
        journal = (path, end)
        for runner in runners { runner.follow(path, endingAt: end) }
    }

    package func enqueue(_ event: Event) {
        sounding.take(event)
        for runner in runners where isNamed(runner) || (event.endsSound && runner.schedule.isSounding) {
            if !runner.name.isSubject(of: event) { runner.schedule.add(event) }
        }
    }

    /// Takes the events that the run before could not write, and that this one is about to. Call it before `enqueue`.
    package func enqueue(rescued events: [Event]) {
        for runner in runners {
            for event in events where !runner.name.isSubject(of: event) { runner.schedule.add(rescued: event) }
        }
    }

    /// Call it for each line that the journal has written, after its event has been enqueued.
    package func note(_ stored: StoredLine) {
        guard !settings.commands.isEmpty else { return }
        journal = (stored.journal, .after(stored.mark))
        for runner in runners where isNamed(runner) {
            runner.follow(stored.journal, endingAt: .before(stored.mark))
            runner.schedule.note(stored)
        }
    }

    /// Starts, reaps and kills hooks as far as that is due, and names what to wait for.
    package func advance(_ poller: inout Poller, at now: Instant) {
        for runner in runners {
            runner.advance(&poller, timeLimit: settings.timeLimit, indexPaths: indexPaths, at: now)
        }
    }

    private func isNamed(_ runner: HookRunner) -> Bool { settings.commands.contains(runner.command) }

    private func addRunner(for command: [String]) -> HookRunner {
        let limit = isLive ? Self.liveLimit : Self.replayLimit
        let backlog = Backlog(limit: limit, unstoredLimit: owner == .service ? max(limit, Self.unstoredLimit) : limit)
        var schedule = HookSchedule(backlog: backlog, keepsOrder: owner == .command && !isLive)
        schedule.wanted = settings.events
        for alarm in sounding.events { schedule.add(alarm) }
        let runner = HookRunner(command, schedule: schedule, launch: launch)
        runners.append(runner)
        return runner
    }

    // MARK: The end

    /// Lets the hooks work through their events, until `limit` has passed or a signal comes.
    ///
    /// A command has no later run, so it goes on trying a hook that asks for that, for as long as `hook-timeout`.
    package func finish(on loop: EventLoop, within limit: Duration?) {
        let now = loop.clock.now
        for runner in runners {
            runner.schedule.windUp(patience: owner == .command ? settings.timeLimit : .zero, at: now)
        }
        end = limit.map { now + $0 }
        try? loop.run(self)
        for runner in runners {
            runner.kill()
            guard runner.keeper == nil, isNamed(runner), runner.schedule.fault?.isWaiting == true else { continue }
            warn(
                runner.name.sentence("misses the records that still wait. Only the service lets a hook catch up later.")
            )
        }
        runners = []
    }

    package func prepare(_ poller: inout Poller, at now: Instant) -> Bool {
        advance(&poller, at: now)
        takeWarnings().forEach(warn)
        poller.wake(at: end)
        if let end, end <= now { return false }
        return runners.contains { $0.isBusy }
    }

    package func handle(signal: CInt, at now: Instant) { end = now }
}
