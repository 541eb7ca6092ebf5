import PinfixChecks
import PinfixHooks
import PinfixLinux

// What `status` and `doctor` are told of the hooks that are failing.
extension Hooks {
    var problem: String? {
        let messages = faults.map { $0.message }
        return messages.isEmpty ? nil : messages.joined(separator: " ")
    }

    /// By the hook's command. A hook that waits for its network loses nothing, so that is only a warning.
    var findings: [[String]: Finding] {
        var findings: [[String]: Finding] = [:]
        for (command, fault, message) in faults {
            let result: Finding.Result = fault.isWaiting ? .warning : .failed(.unavailable)
            findings[command] = Finding(.hook, result, message, run: ["sudo journalctl -u pinfix -n 20"])
        }
        return findings
    }
}
