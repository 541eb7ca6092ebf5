import Geo
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText

/// Runs one hook program, once for each of its events.
final class HookRunner {
    /// How events wait for a hook that is slower than they come.
    enum Backlog {
        /// Few may wait, and an alarm pushes the waiting positions out, so that it is not late.
        case live
        /// A saved log outruns the quickest hook, but it has an end, so many may wait.
        case replay

        var limit: Int { self == .live ? 256 : 20_000 }
    }

    private enum State {
        case idle
        /// The program is started on another thread, because loading it may have to wait for the disk.
        case starting(Job<Result<Child, Errno>>)
        case running(Child, until: Instant)
        /// The program has been killed for running too long, and has yet to be reaped.
        case killed(Child)
    }

    /// These variables would make a hook take itself for the service, or pass for keys of the record.
    private static let withheldVariables: [String] = ["PINFIX_", "NOTIFY_SOCKET=", "WATCHDOG_", "LISTEN_"]

    let command: [String]
    /// While pinfix is ending, a hook that hangs is not tried again for each position, as that could take hours.
    var isEnding: Bool = false

    private let backlog: Backlog
    private let worker: WorkerThread = WorkerThread()
    private var state: State = .idle
    private var waiting: [Event] = []
    private var hasWarnedOfDropping: Bool = false
    /// How the last run failed, or nil if it succeeded.
    private var lastFault: String?

    init(_ command: [String], backlog: Backlog) {
        self.command = command
        self.backlog = backlog
    }

    var isBusy: Bool {
        if case .idle = state { !waiting.isEmpty } else { true }
    }

    func enqueue(_ event: Event) {
        if backlog == .live, event.name == .alarm { waiting.removeAll { $0.name.isRoutine } }
        if waiting.count >= backlog.limit {
            waiting.remove(at: waiting.firstIndex { $0.name.isRoutine } ?? 0)
            warnOfDropping()
        }
        waiting.append(event)
    }

    /// Moves on until there is something to wait for.
    func advance(_ poller: inout Poller, timeLimit: Duration, at now: Instant) {
        while true {
            switch state {
            case .idle where waiting.isEmpty:
                hasWarnedOfDropping = false
                return
            case .idle: state = .starting(start(for: waiting.removeFirst()))
            case .starting(let job):
                switch job.result {
                case nil: return job.watch(with: &poller)
                case .success(let child)?: state = .running(child, until: now + timeLimit)
                case .failure(let error)?: finishRun(fault: "cannot be started: \(error.reason)")
                }
            case .running(let child, let deadline):
                switch child.reap() {
                case nil where now < deadline: return poller.wake(at: deadline)
                case nil: killForRunningTooLong(child)
                case .exited(0)?: finishRun(fault: nil)
                case .exited(let status)?: finishRun(fault: "failed with status \(String(status))")
                case .signalled(let number)?: finishRun(fault: "died of signal \(String(number))")
                }
            case .killed(let child):
                guard child.reap() != nil else { return }
                state = .idle
            }
        }
    }

    func kill() {
        switch state {
        case .running(let child, _): child.kill()
        case .starting(let job): (try? job.result?.get())?.kill()
        case .idle, .killed: break
        }
    }

    private func start(for event: Event) -> Job<Result<Child, Errno>> {
        let record = Record(event)
        let input = Array((record.line(.json) + "\n").utf8)
        let environment = Self.environment(for: record)
        return Job(on: worker) { [command] in
            Result { () throws(Errno) in try Child(command, environment: environment, input: input) }
        }
    }

    private func killForRunningTooLong(_ child: Child) {
        child.kill()
        finishRun(fault: "was killed for running longer than 'hook-timeout'")
        state = .killed(child)
        guard isEnding, waiting.contains(where: { $0.name.isRoutine }) else { return }
        waiting.removeAll { $0.name.isRoutine }
        warnOfDropping()
    }

    /// A fault is reported only when it changes, or a hook that fails for each position would fill the system's log.
    private func finishRun(fault: String?) {
        if let fault, fault != lastFault { warn(fault) }
        lastFault = fault
        state = .idle
    }

    private func warnOfDropping() {
        if !hasWarnedOfDropping { warn("is too slow, so it misses some records") }
        hasWarnedOfDropping = true
    }

    private func warn(_ what: String) {
        Console.warn("The hook \(command.joined(separator: " ").cited) \(what). Check 'on-event'.")
    }

    /// The service's own variables, and one for each key of the record, such as `PINFIX_LAT`.
    private static func environment(for record: Record) -> [String] {
        var variables = Environment.all.filter { entry in !withheldVariables.contains { entry.hasPrefix($0) } }
        variables += ["PINFIX_TIME=\(record.time.iso8601)", "PINFIX_EVENT=\(record.event)"]
        for field in record.fields {
            var entry = TextBuffer()
            entry.append("PINFIX_\(field.key.uppercased())=")
            if let text = field.value.asText {
                entry.append(text)
            } else {
                field.value.append(to: &entry, format: .text)
            }
            // A NUL would end the variable early.
            variables.append(String(decoding: entry.bytes.filter { $0 != 0 }, as: UTF8.self))
        }
        return variables
    }
}
