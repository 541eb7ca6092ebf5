import Geo
import PinfixGPIO
import PinfixHooks
import PinfixLinux
import PinfixLocation

/// Tells the outside world what has happened: through the LED, the buzzer, hooks, systemd and the system's log.
final class Announcer {
    var panel: any FrontPanel
    let hooks: Hooks
    var systemd: SystemdNotifier
    private let warn: (String) -> Void
    private var shownIndication: Indication?
    private var shownFailure: Failure?
    /// Whether an event other than a position or a heading has come since the last call of `show`.
    private var hasNews: Bool = false

    init(panel: any FrontPanel, hooks: Hooks, warn: @escaping (String) -> Void, at now: Instant) {
        self.panel = panel
        self.hooks = hooks
        self.warn = warn
        systemd = SystemdNotifier(at: now)
    }

    /// Takes an event as soon as it has happened. Only those that switch a siren go to the hooks before they are
    /// written.
    func announce(unwritten event: Event) {
        if event.name.isUrgent { hooks.enqueue(event) }
    }

    /// Takes an event once the journal has stored it, or has failed to.
    func announce(_ event: Event, isStored: Bool, at now: Instant) {
        if !event.name.isUrgent { hooks.enqueue(event) }
        if !event.name.isRoutine { hasNews = true }
        switch event.kind {
        case .searching, .alarm(.raised, _): panel.retryMissingLines(at: now)
        case .error(let problem), .warning(let problem): warn(problem.message)
        case .tag where isStored: panel.acknowledge(at: now)
        default: break
        }
    }

    /// Makes the next call of `show` count as a change, as it must after a reload.
    func noteNews() { hasNews = true }

    /// Brings the LED, the buzzer and systemd's status line up to date. Returns whether watchers have news to hear.
    func show(_ display: Display, at now: Instant) -> Bool {
        let indication = display.indication
        panel.show(indication, at: now)
        panel.setBuzzer(display.isSounding)
        guard hasNews || indication != shownIndication || display.journalFailure != shownFailure else { return false }
        if let failure = display.journalFailure, failure != shownFailure { warn(failure.message) }
        systemd.notify("STATUS=" + display.systemdLine)
        shownIndication = indication
        shownFailure = display.journalFailure
        hasNews = false
        return true
    }

    func watch(with poller: inout Poller, at now: Instant) {
        panel.watch(with: &poller)
        hooks.advance(&poller, at: now)
        systemd.prepare(&poller, at: now)
    }
}
