import Geo

package enum Gesture: Equatable, Sendable {
    case press
    case hold
}

/// Turns a bouncing contact into presses and holds. A level counts once the line has been quiet for 30 ms.
package struct ButtonGestures: Sendable {
    package static let quiet: Duration = .milliseconds(30)
    package static let holdTime: Duration = .seconds(2)

    private enum State {
        case up
        case down(since: Instant)
        /// Down, but its release means nothing: it was held, or was down from the start.
        case spent
    }

    private var state: State
    private var unsettled: (at: Instant, isDown: Bool)?

    package init(isDown: Bool) { state = isDown ? .spent : .up }

    /// When `advance` next has work to do.
    package var deadline: Instant? {
        if let unsettled { return unsettled.at + Self.quiet }
        if case .down(let since) = state { return since + Self.holdTime }
        return nil
    }

    /// Takes an edge with the time at which it happened. So a press counts even if it was all over before anyone
    /// looked, as during a slow write to the card.
    package mutating func edge(isDown: Bool, at instant: Instant) -> Gesture? {
        defer { unsettled = (instant, isDown) }
        guard let unsettled, instant - unsettled.at >= Self.quiet else { return nil }
        return settle(isDown: unsettled.isDown, since: unsettled.at)
    }

    /// Reads the level, if it is due, rather than trust the last edge: the kernel drops edges when its queue is full.
    package mutating func advance(to now: Instant, isDown: () -> Bool) -> Gesture? {
        if let last = unsettled {
            guard now - last.at >= Self.quiet else { return nil }
            unsettled = nil
            if let gesture = settle(isDown: isDown(), since: last.at) { return gesture }
        }
        guard case .down(let since) = state, now - since >= Self.holdTime else { return nil }
        state = .spent
        return .hold
    }

    private mutating func settle(isDown: Bool, since instant: Instant) -> Gesture? {
        switch (state, isDown) {
        case (.up, true):
            state = .down(since: instant)
            return nil
        case (.down(let since), false):
            state = .up
            return instant - since >= Self.holdTime ? .hold : .press
        case (.spent, false):
            state = .up
            return nil
        case (.up, false), (.down, true), (.spent, true):
            return nil
        }
    }
}
