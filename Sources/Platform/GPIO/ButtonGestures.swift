import Geo

package enum Gesture: Equatable, Sendable {
    case press
    case hold
}

/// Turns the edges of a bouncing contact into presses and holds. A level counts once it has lasted for `quiet`.
package struct ButtonGestures: Sendable {
    /// This outlasts the bounce of a contact, and is too short for a person to notice.
    package static let quiet: Duration = .milliseconds(30)
    package static let holdTime: Duration = .seconds(2)
    /// A press that ends this soon after the last one that counted is a slip of the finger. If it counted too, it would
    /// undo the first: stop the search that has just begun, or start the one that has just been stopped.
    private static let slipTime: Duration = .seconds(1)

    private enum State {
        case up
        case down(since: Instant)
        /// The button is down, but its release is no press: a hold was already reported, or it was down at the start.
        case awaitingRelease
    }

    private var state: State
    /// The latest edge, until its level has lasted for `quiet`.
    private var unsettled: (at: Instant, isDown: Bool)?
    /// When the last press that counted ended.
    private var lastPress: Instant?

    package init(isDown: Bool) { state = isDown ? .awaitingRelease : .up }

    /// When `advance` next has work to do.
    package var deadline: Instant? {
        if let unsettled { return unsettled.at + Self.quiet }
        if case .down(let since) = state { return since + Self.holdTime }
        return nil
    }

    /// Takes an edge with the time at which the kernel saw it. A press therefore counts even if the process was busy
    /// until after the button was released.
    package mutating func edge(isDown: Bool, at instant: Instant) -> Gesture? {
        defer { unsettled = (instant, isDown) }
        guard let unsettled, instant - unsettled.at >= Self.quiet else { return nil }
        return settle(isDown: unsettled.isDown, since: unsettled.at)
    }

    /// Settles the latest edge once the line is quiet, and reports a hold once it is long enough. It reads the level
    /// with `isDown` and does not trust the latest edge, because the kernel drops edges when its queue is full.
    package mutating func advance(to now: Instant, isDown: () -> Bool) -> Gesture? {
        if let last = unsettled {
            guard now - last.at >= Self.quiet else { return nil }
            unsettled = nil
            if let gesture = settle(isDown: isDown(), since: last.at) { return gesture }
        }
        guard case .down(let since) = state, now - since >= Self.holdTime else { return nil }
        state = .awaitingRelease
        return .hold
    }

    private mutating func settle(isDown: Bool, since instant: Instant) -> Gesture? {
        switch (state, isDown) {
        case (.up, true):
            state = .down(since: instant)
            return nil
        case (.down(let since), false):
            state = .up
            if instant - since >= Self.holdTime { return .hold }
            if let lastPress, instant - lastPress < Self.slipTime { return nil }
            lastPress = instant
            return .press
        case (.awaitingRelease, false):
            state = .up
            return nil
        case (.up, false), (.down, true), (.awaitingRelease, true):
            return nil
        }
    }
}
