import Geo
import PinfixEngine
import PinfixLinux
import PinfixLocation

/// What a hold of the button does. It cannot say that a fix is old, so it tags only a current one, and searches for it.
struct ButtonTag {
    private static let failureShownFor: Duration = .seconds(15)

    /// When the button was held, while the tag waits for its fix.
    private var asked: Instant?
    /// A failed search shows its own error. Otherwise the LED shows one until then.
    private var failureEnd: Instant?

    var showsFailure: Bool { failureEnd != nil }

    mutating func ask(_ session: Session, at now: Instant) {
        guard asked == nil, !session.tagCurrentFix(asked: now, at: now) else { return }
        asked = now
        session.send(.locate, at: now)
    }

    /// A track never gives up by itself, so one that is lost gets `timeout`.
    mutating func prepare(_ poller: inout Poller, session: Session, timeout: Duration, at now: Instant) {
        if let failureEnd, failureEnd <= now { self.failureEnd = nil }
        defer { poller.wake(at: failureEnd) }
        guard let asked else { return }
        let status = session.status
        let deadline = status.phase == .lost && session.warmUpLeft(at: now) == nil ? asked + timeout : nil
        if session.tagCurrentFix(asked: asked, at: now) || status.phase == .idle {
            self.asked = nil
        } else if status.wantsReceiver, deadline.map({ now < $0 }) ?? true {
            poller.wake(at: deadline)
        } else {
            self.asked = nil
            if case .failed = status.phase {} else { failureEnd = now + Self.failureShownFor }
            let message = "Nothing was tagged, as no current fix came. See 'pinfix status', then hold the button again."
            session.onEvent(
                session.event(.warning(Problem(session.snapshot.problem?.code ?? .noSignal, message)), at: now))
        }
    }
}
