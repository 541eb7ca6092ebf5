import Geo
import Glibc
import PinfixLinux
import PinfixRecords

extension Finding {
    /// The name of the record that carries a finding.
    package static let event: String = "check"

    /// The finding as a `check` record, which `doctor --format json` prints and the control socket carries.
    package func record(at time: Timestamp) -> Record {
        var record = Record(time: time, event: Self.event)
        record["check"] = .word(check.rawValue)
        record["result"] = .word(result.word)
        record["message"] = .text(message)
        record["remedy"] = .nonEmpty(remedy)
        record["command"] = .nonEmpty(commands.joined(separator: " && "))
        // `command` cannot be split again, because a quoted path in it may contain " && ".
        for (index, command) in commands.enumerated() {
            record[Self.key(ofStep: index)] = .text(command)
        }
        record["settings"] = .nonEmpty(settings.joined(separator: "\n"))
        record["exit_status"] = exitStatus.map { .integer(Int($0.rawValue)) }
        record["path"] = .nonEmpty(path)
        record["denied"] = denial.map { .word($0.reason.rawValue) }
        record["uid"] = denial.map { .integer(Int($0.user)) }
        record["folder_id"] = .nonEmpty(folderIdentity)
        return record
    }

    /// Returns nil unless `record` is a complete `check` record.
    package init?(_ record: Record) {
        guard record.event == Self.event,
            let check = record.text("check").flatMap(Check.init),
            let result = Result(record),
            let message = record.text("message")
        else { return nil }
        self.init(check, result, message, remedy: record.text("remedy"))
        while let command = record.text(Self.key(ofStep: commands.count)) {
            commands.append(command)
        }
        settings = record.text("settings")?.split(separator: "\n" as Character).map(String.init) ?? []
        path = record.text("path")
        folderIdentity = record.text("folder_id")
        if let reason = record.text("denied").flatMap(Denial.Reason.init),
            let user = record.integer("uid").flatMap(uid_t.init(exactly:))
        {
            denial = Denial(reason, user: user)
        }
    }

    private static func key(ofStep index: Int) -> String { "step_\(String(index + 1))" }
}

extension Finding.Result {
    /// The value of the `result` key.
    package var word: String {
        switch self {
        case .passed: "ok"
        case .warning: "warn"
        case .skipped: "skip"
        case .failed: "fail"
        }
    }

    fileprivate init?(_ record: Record) {
        switch record.text("result") {
        case "ok": self = .passed
        case "warn": self = .warning
        case "skip": self = .skipped
        case "fail":
            let number = record.integer("exit_status").flatMap(Int32.init(exactly:))
            guard let status = number.flatMap(ExitStatus.init) else { return nil }
            self = .failed(status)
        default: return nil
        }
    }
}
