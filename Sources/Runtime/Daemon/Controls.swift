import Geo
import PinfixBoards
import PinfixGPIO
import PinfixLinux

/// The panel, with patience for lines that turn up after the service has started.
struct Controls {
    /// The pauses double up to this, and then end: an idle service does not wake for a line that never comes.
    private static let longestPause: Duration = .seconds(256)

    let panel: Panel
    private var retry: (at: Instant, pause: Duration)?

    init(_ settings: PanelSettings, defaults: PanelDefaults?, at now: Instant) {
        panel = Panel(settings, defaults: defaults)
        retry = panel.hasMissingLines ? (now + .seconds(1), .seconds(1)) : nil
    }

    var deadline: Instant? { Instant.earliest(panel.deadline, retry?.at) }

    mutating func advance(to now: Instant, poller: Poller) -> Gesture? {
        let gesture = panel.advance(to: now, buttonReadable: poller.isReady(panel.descriptor))
        if let (due, pause) = retry, due <= now {
            panel.retryMissingLines(at: now)
            retry = panel.hasMissingLines && pause < Self.longestPause ? (now + pause * 2, pause * 2) : nil
        }
        return gesture
    }

    /// Tries any missing line once more, as a new search is a good moment to.
    func retryNow(at now: Instant) {
        if panel.hasMissingLines { panel.retryMissingLines(at: now) }
    }
}
