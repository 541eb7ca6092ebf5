import Geo
import Glibc
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixSettings
import PinfixText

/// Runs the user's programs for events, and never waits for them. Each program gets its events one by one, in order.
package final class Hooks: EventHandler {
    private struct Runner {
        let command: [String]
        var waiting: [Event] = []
        var child: Child?
        /// Nil once the child has been killed.
        var deadline: Instant?
        var isDropping: Bool = false
        /// How its last run failed.
        var fault: String?

        /// A hook that fails for each position must not fill the system's log.
        mutating func note(fault new: String?) {
            if let new, new != fault { warn(new) }
            fault = new
        }

        mutating func noteDropping() {
            if !isDropping { warn("is too slow, so it misses some records") }
            isDropping = true
        }

        func warn(_ what: String) {
            Console.warn("The hook \(command.joined(separator: " ").cited) \(what). Check 'on-event'.")
        }
    }

    private let isLive: Bool
    private let mostWaiting: Int
    private var isEnding: Bool = false
    /// When whatever still runs is killed.
    private var end: Instant?
    private var settings: HookSettings = HookSettings()
    private var runners: [Runner] = []

    package init(_ settings: HookSettings, isLive: Bool) {
        self.isLive = isLive
        // A replay outruns the quickest hook, and has an end.
        mostWaiting = isLive ? 256 : 20_000
        // A parent that ignores SIGCHLD passes that on, and no child's end would be seen.
        signal(SIGCHLD, SIG_DFL)
        apply(settings)
    }

    /// A program that is no longer named finishes the records that it already has.
    func apply(_ settings: HookSettings) {
        self.settings = settings
        runners.removeAll { $0.child == nil && $0.waiting.isEmpty }
        for command in settings.commands where !runners.contains(where: { $0.command == command }) {
            runners.append(Runner(command: command))
        }
    }

    package func enqueue(_ event: Event) {
        guard settings.events?.contains(event.name) ?? true else { return }
        for index in runners.indices where settings.commands.contains(runners[index].command) {
            // An alarm must not wait while a slow hook works through old positions.
            if isLive, event.name == .alarm { runners[index].waiting.removeAll { $0.name.isRoutine } }
            if runners[index].waiting.count >= mostWaiting {
                runners[index].waiting.remove(at: runners[index].waiting.firstIndex { $0.name.isRoutine } ?? 0)
                runners[index].noteDropping()
            }
            runners[index].waiting.append(event)
        }
    }

    /// A child's end raises SIGCHLD, which the loop must catch.
    package func prepare(_ poller: inout Poller, at now: Instant) -> Bool {
        for index in runners.indices {
            advance(&runners[index], to: now)
            poller.wake(at: runners[index].deadline)
        }
        poller.wake(at: end)
        return runners.contains { $0.child != nil } && end.map { now < $0 } ?? true
    }

    package func handle(signal: CInt, at now: Instant) { end = now }

    /// Lets the hooks finish, until `limit` or a signal.
    package func finish(on loop: EventLoop, within limit: Duration?) {
        // From now on a hook that hangs is not tried again for each position, which could hold the end up for hours.
        isEnding = true
        end = limit.map { loop.clock.now + $0 }
        try? loop.run(self)
        for runner in runners { runner.child?.kill() }
        runners = []
    }

    private func advance(_ runner: inout Runner, to now: Instant) {
        if let child = runner.child {
            switch child.reap() {
            case nil:
                guard let deadline = runner.deadline, deadline <= now else { return }
                child.kill()
                runner.deadline = nil
                runner.note(fault: "was killed for running longer than 'hook-timeout'")
                guard isEnding, runner.waiting.contains(where: { $0.name.isRoutine }) else { return }
                runner.waiting.removeAll { $0.name.isRoutine }
                return runner.noteDropping()
            case .exited(let status)? where status != 0: runner.note(fault: "failed with status \(String(status))")
            case .signalled(let number)? where runner.deadline != nil:
                runner.note(fault: "died of signal \(String(number))")
            case .exited?: runner.note(fault: nil)
            case .signalled?: break
            }
            runner.child = nil
            runner.deadline = nil
        }
        while runner.child == nil, !runner.waiting.isEmpty {
            let record = Record(runner.waiting.removeFirst())
            do throws(Errno) {
                let json = Array((record.line(.json) + "\n").utf8)
                runner.child = try Child(runner.command, environment: Self.environment(for: record), input: json)
                runner.deadline = now + settings.timeLimit
            } catch {
                runner.note(fault: "cannot be started: \(error.reason)")
            }
        }
        if runner.waiting.isEmpty { runner.isDropping = false }
    }

    private static func environment(for record: Record) -> [String] {
        let withheld = ["PINFIX_", "NOTIFY_SOCKET=", "WATCHDOG_", "LISTEN_"]
        var variables = Environment.all.filter { entry in !withheld.contains { entry.hasPrefix($0) } }
        variables += ["PINFIX_TIME=\(record.time.iso8601)", "PINFIX_EVENT=\(record.event)"]
        for field in record.fields {
            var spelled = TextBuffer()
            if let text = field.value.asText {
                spelled.append(text)
            } else {
                field.value.append(to: &spelled, format: .text)
            }
            let name = field.key.utf8.map { (0x61...0x7A).contains($0) ? $0 - 0x20 : $0 }
            variables.append(
                "PINFIX_" + String(decoding: name + [0x3D] + spelled.bytes.filter { $0 != 0 }, as: UTF8.self))
        }
        return variables
    }
}
