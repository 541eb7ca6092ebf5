import Geo
import Glibc
import PinfixLinux
import PinfixLocation
import PinfixSettings

/// Runs the user's programs for events, and never waits for them. Each program gets its events one by one, in order.
final class Hooks: EventHandler {
    private let backlog: HookRunner.Backlog
    private var settings: HookSettings = HookSettings()
    private var runners: [HookRunner] = []
    /// When the hooks that are still running are killed. It is set only while pinfix is ending.
    private var end: Instant?

    init(_ settings: HookSettings, isLive: Bool) {
        backlog = isLive ? .live : .replay
        // If the parent process ignored SIGCHLD, this one has inherited that, and would never see a hook end.
        signal(SIGCHLD, SIG_DFL)
        apply(settings)
    }

    /// A program that the settings no longer name still gets the events that are waiting for it.
    func apply(_ settings: HookSettings) {
        self.settings = settings
        runners.removeAll { !$0.isBusy }
        for command in settings.commands where !runners.contains(where: { $0.command == command }) {
            runners.append(HookRunner(command, backlog: backlog))
        }
    }

    func enqueue(_ event: Event) {
        guard settings.events?.contains(event.name) ?? true else { return }
        for runner in runners where settings.commands.contains(runner.command) { runner.enqueue(event) }
    }

    /// The loop must catch SIGCHLD, because that is what wakes it when a hook ends.
    func prepare(_ poller: inout Poller, at now: Instant) -> Bool {
        for runner in runners { runner.advance(&poller, timeLimit: settings.timeLimit, at: now) }
        poller.wake(at: end)
        if let end, end <= now { return false }
        return runners.contains { $0.isBusy }
    }

    func handle(signal: CInt, at now: Instant) { end = now }

    /// Lets the hooks work through their events, until `limit` has passed or a signal comes.
    func finish(on loop: EventLoop, within limit: Duration?) {
        for runner in runners { runner.isEnding = true }
        end = limit.map { loop.clock.now + $0 }
        try? loop.run(self)
        for runner in runners { runner.kill() }
        runners = []
    }
}
