import Geo
import Glibc
import PinfixLinux
import PinfixRecords
import PinfixSettings
import PinfixText

/// Runs the user's programs for records, and never waits for them. Each program gets its records one by one, in order.
final class Hooks {
    private struct Job {
        let json: [UInt8]
        let isRoutine: Bool
    }

    private struct Runner {
        let command: [String]
        var waiting: [Job] = []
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

    private let mostWaiting: Int
    private var isEnding: Bool = false
    private var settings: HookSettings = HookSettings()
    private var runners: [Runner] = []

    init(_ settings: HookSettings, isLive: Bool) {
        // A replay outruns the quickest hook, and has an end.
        mostWaiting = isLive ? 256 : 20_000
        // A parent that ignores SIGCHLD passes that on, and no child's end would be seen.
        signal(SIGCHLD, SIG_DFL)
        apply(settings)
    }

    var isBusy: Bool { runners.contains { $0.child != nil || !$0.waiting.isEmpty } }

    /// A child's end raises SIGCHLD, which must wake the loop too.
    var deadline: Instant? { runners.reduce(nil) { Instant.earliest($0, $1.deadline) } }

    /// A program that is no longer named finishes the records that it already has.
    func apply(_ settings: HookSettings) {
        self.settings = settings
        runners.removeAll { $0.child == nil && $0.waiting.isEmpty }
        for command in settings.commands where !runners.contains(where: { $0.command == command }) {
            runners.append(Runner(command: command))
        }
    }

    func enqueue(_ record: Record) {
        guard !runners.isEmpty, settings.events?.contains(record.event) ?? true else { return }
        let job = Job(json: Array(record.line(.json).utf8), isRoutine: record.isRoutine)
        for index in runners.indices where settings.commands.contains(runners[index].command) {
            if runners[index].waiting.count >= mostWaiting {
                runners[index].waiting.remove(at: runners[index].waiting.firstIndex { $0.isRoutine } ?? 0)
                runners[index].noteDropping()
            }
            runners[index].waiting.append(job)
        }
    }

    func advance(to now: Instant) {
        for index in runners.indices { advance(&runners[index], to: now) }
    }

    /// From now on a hook that hangs is not tried again for each position, which could hold the end up for hours.
    func prepareToEnd() { isEnding = true }

    /// Kills what runs and forgets what waits.
    func abandon() {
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
                guard isEnding, runner.waiting.contains(where: { $0.isRoutine }) else { return }
                runner.waiting.removeAll { $0.isRoutine }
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
            let json = runner.waiting.removeFirst().json
            do throws(Errno) {
                runner.child = try Child(runner.command, environment: Self.environment(for: json), input: json + [0x0A])
                runner.deadline = now + settings.timeLimit
            } catch {
                runner.note(fault: "cannot be started: \(error.reason)")
            }
        }
        if runner.waiting.isEmpty { runner.isDropping = false }
    }

    private static func environment(for json: [UInt8]) -> [String] {
        let withheld = ["PINFIX_", "NOTIFY_SOCKET=", "WATCHDOG_"]
        var variables = Environment.all.filter { entry in !withheld.contains { entry.hasPrefix($0) } }
        guard let record = try? Record(parsing: json[...]) else { return variables }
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
