import Geo
import PinfixLocation

/// Decides what a hold of the button does.
///
/// An LED cannot say that a fix is old, so the button tags only a current fix. If there is none, it searches for one.
struct ButtonTag {
    enum Action: Equatable {
        case tag, search, reportFailure
    }

    private enum State {
        case idle
        /// The button was held, and there has not yet been a look for a current fix.
        case held(at: Instant)
        case searching(heldAt: Instant)
        case showingFailure(until: Instant)
    }

    /// How long the LED of a track shows that no fix came for a tag, so that the person at the button can see it.
    private static let failureShownFor: Duration = .seconds(15)

    private var state: State = .idle
    /// When `advance` must be called next, if nothing else happens.
    private(set) var deadline: Instant?

    /// When the button was held, while its tag is still to be made. The fix must have been current at that time.
    var heldAt: Instant? {
        switch state {
        case .held(let instant), .searching(let instant): instant
        case .idle, .showingFailure: nil
        }
    }

    var showsFailure: Bool {
        if case .showingFailure = state { true } else { false }
    }

    /// A hold while a tag is still to be made does nothing. One after a failure tries again, and ends its display.
    mutating func hold(at now: Instant) {
        if heldAt == nil { state = .held(at: now) }
    }

    /// A track never gives up by itself, so the tag waits for one that is lost only for `patience`. Nil is no limit.
    mutating func advance(hasCurrentFix: Bool, status: Locator.Status, patience: Duration?, at now: Instant) -> Action?
    {
        deadline = nil
        switch state {
        case .idle: return nil
        case .showingFailure(let end):
            if now < end { deadline = end } else { state = .idle }
            return nil
        case .held where hasCurrentFix, .searching where hasCurrentFix:
            state = .idle
            return .tag
        case .held(let heldAt):
            state = .searching(heldAt: heldAt)
            deadline = now
            return .search
        case .searching(let heldAt): return wait(for: status, until: patience.map { heldAt + $0 }, at: now)
        }
    }

    private mutating func wait(for status: Locator.Status, until limit: Instant?, at now: Instant) -> Action? {
        let hasRunOut = limit.map { $0 <= now } ?? false
        switch status.phase {
        case .idle:
            // Someone has stopped the search, and so no longer wants the tag.
            state = .idle
            return nil
        case _ where status.wantsReceiver && !hasRunOut:
            deadline = limit
            return nil
        case .failed:
            // The LED shows the search's own error.
            state = .idle
            return .reportFailure
        case .searching, .done, .tracking, .lost, .paused:
            state = .showingFailure(until: now + Self.failureShownFor)
            deadline = now + Self.failureShownFor
            return .reportFailure
        }
    }
}
