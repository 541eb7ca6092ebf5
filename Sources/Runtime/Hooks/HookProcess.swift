import Glibc
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText

/// How one run of a hook has ended.
package enum HookEnding: Equatable, Sendable {
    case exited(status: CInt)
    case signalled(CInt)
    case notStarted(Errno)
    /// It was killed for running longer than `hook-timeout`.
    case timedOut

    package static let success: HookEnding = .exited(status: 0)
    /// The hook asks to be given the record again later. 75 is EX_TEMPFAIL of sysexits.h.
    package static let tryLater: HookEnding = .exited(status: 75)
}

package enum HookProgress: Equatable, Sendable {
    /// The program is still being loaded. That time does not count towards `hook-timeout`.
    case starting
    case running
    case ended(HookEnding)
}

/// One run of a hook. Tests use a fake one.
package protocol HookProcess: AnyObject {
    /// Says how far the run has come, and makes `poller` wake when that changes. It is not called again after `ended`.
    func progress(_ poller: inout Poller) -> HookProgress
    /// After this, `progress` must soon say `ended`. How it ended is then ignored.
    func kill()
}

/// Starts a hook for an event, without waiting.
package typealias HookLauncher = (_ command: [String], Event) -> any HookProcess

/// A hook's real process. The loop must catch SIGCHLD, because that is what wakes it when the process ends.
package final class SpawnedHook: HookProcess {
    /// These variables would make a hook take itself for the service, or pass for keys of the record.
    private static let withheldVariables: [String] = ["PINFIX_", "NOTIFY_SOCKET=", "WATCHDOG_", "LISTEN_"]

    /// The program is started on another thread, because loading it may have to wait for the disk.
    private let start: Job<Result<Child, Errno>>

    package init(_ command: [String], for event: Event) {
        let record = Record(event)
        let input = Array((record.line(.json) + "\n").utf8)
        let environment = Self.environment(for: record)
        start = Job(on: WorkerThread()) {
            Result { () throws(Errno) in try Child(command, environment: environment, input: input) }
        }
    }

    package func progress(_ poller: inout Poller) -> HookProgress {
        switch start.result {
        case nil:
            start.watch(with: &poller)
            return .starting
        case .failure(let error)?: return .ended(.notStarted(error))
        case .success(let child)?:
            return switch child.reap() {
            case nil: .running
            case .exited(let status)?: .ended(.exited(status: status))
            case .signalled(let number)?: .ended(.signalled(number))
            }
        }
    }

    package func kill() { (try? start.result?.get())?.kill() }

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
