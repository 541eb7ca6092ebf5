import PinfixLinux
import PinfixLocation
import PinfixText

/// What is wrong with a hook.
package struct HookFault: Equatable, Sendable {
    package var ending: HookEnding
    package var event: Event.Name

    /// Whether the hook has asked to try later, so that it has lost nothing.
    package var isWaiting: Bool { ending == .tryLater }

    /// Goes on from the hook's name, as in "The hook 'siren' …".
    var predicate: String {
        let record = "'\(event.rawValue)'"
        let advice = "Check 'on-event', and the hook's own messages."
        return switch ending {
        case .tryLater:
            "is failing for now: it ended with 75 on \(record), so its records wait. See its own messages for why."
        case .exited(let status): "is failing: it failed with status \(String(status)) on \(record). \(advice)"
        case .signalled(let number): "is failing: it died of signal \(String(number)) on \(record). \(advice)"
        case .notStarted(let error): "is failing: it cannot be started: \(error.reason). Check 'on-event'."
        case .timedOut: "is failing: it was killed for running longer than 'hook-timeout' on \(record). \(advice)"
        }
    }
}

/// Judges from a hook's runs whether it is failing, and when that is news.
///
/// A hook succeeds at once for the events that it ignores, so not every success shows that it works.
struct HookHealth {
    private(set) var fault: HookFault?
    /// A server that limits its rate makes a hook wait again and again while it catches up. One warning covers that.
    private var hasWarnedOfWaiting: Bool = false

    /// Returns the fault if a warning should report it.
    mutating func take(_ ending: HookEnding, of event: Event) -> HookFault? {
        guard ending != .success else {
            if isMended(bySuccessOf: event) { fault = nil }
            return nil
        }
        let new = HookFault(ending: ending, event: event.name)
        // A warning about a hook must never lead to another, or failing hooks would run each other for ever.
        if event.hookWarning != nil {
            if new.isWaiting { fault = new }
            return nil
        }
        let isNews = fault?.ending != ending && !(new.isWaiting && hasWarnedOfWaiting)
        fault = new
        if new.isWaiting { hasWarnedOfWaiting = true }
        return isNews ? new : nil
    }

    mutating func noteCaughtUp() { hasWarnedOfWaiting = false }

    private func isMended(bySuccessOf event: Event) -> Bool {
        guard let fault, fault.event != event.name, !fault.isWaiting else { return true }
        // A hook that sounds for as long as it runs is always killed on an alarm. With the alarm over, all is well.
        if fault.event == .alarm { return fault.ending == .timedOut && event.endsSound }
        if fault.event.isUrgent { return event.endsSound }
        // A rare event may not come again for weeks, so any later position stands in for it.
        return !fault.event.isRoutine && event.place != nil
    }
}
