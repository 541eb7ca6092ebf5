import PinfixLocation
import PinfixText

/// What messages call a hook. Its arguments are left out, because they may hold a password.
struct HookName: Sendable {
    private let subject: String

    init(_ command: [String]) { subject = "The hook \((command.first ?? "").cited) " }

    func sentence(_ predicate: String) -> String { subject + predicate }

    /// Whether `event` is a warning about this hook. Other hooks can pass that on, but this one is not run for it.
    func isSubject(of event: Event) -> Bool { event.hookWarning?.hasPrefix(subject) == true }
}

extension Event {
    /// The message of a warning about a hook. Nil for any other event.
    var hookWarning: String? {
        guard case .warning(let problem) = kind, problem.code == .hook else { return nil }
        return problem.message
    }
}
