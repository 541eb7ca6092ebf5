import PinfixLinux
import Synchronization

/// Carries events from the reading thread to one task.
final class EventQueue: Sendable {
    private struct State {
        var events: ArraySlice<GPS.Event> = []
        var waiter: CheckedContinuation<Void, Never>?
        var isAbandoned: Bool = false
        var isFinished: Bool = false
        var error: GPSError?

        var hasNews: Bool { isFinished || !events.isEmpty }
    }

    static let capacity: Int = 256

    private let state: Mutex<State> = Mutex(State())
    /// Wakes the reading thread.
    private let wakeup: Wakeup
    private let isLive: Bool

    init(wakeup: Wakeup, isLive: Bool) {
        self.wakeup = wakeup
        self.isLive = isLive
    }

    var isAbandoned: Bool { state.withLock { $0.isAbandoned } }

    /// A log can wait for its reader. A receiver cannot.
    var holdsUpSource: Bool { !isLive && state.withLock { $0.events.count >= Self.capacity } }

    func post(_ event: GPS.Event) {
        change { state in
            guard !state.isAbandoned else { return }
            state.events.append(event)
            guard isLive, state.events.count > Self.capacity else { return }
            state.events.remove(at: state.events.firstIndex { $0.isRoutine } ?? state.events.startIndex)
        }
    }

    /// Call it once the port has been let go.
    func finish(throwing error: GPSError?) {
        change { state in
            state.isFinished = true
            state.error = error
        }
    }

    func abandon() {
        change { state in
            state.isAbandoned = true
            state.events = []
            // Nobody needs to wait for a log to be closed, and opening a named pipe can take for ever.
            if !isLive { state.isFinished = true }
        }
        wakeup.signal()
    }

    /// The next event, or nil after the last.
    func next() async throws -> GPS.Event? {
        await withTaskCancellationHandler {
            await news()
        } onCancel: {
            abandon()
        }
        let (event, error, hasRoomAgain) = state.withLock { state -> (GPS.Event?, GPSError?, Bool) in
            if let event = state.events.popFirst() { return (event, nil, state.events.count == Self.capacity - 1) }
            defer { state.error = nil }
            return (nil, state.error, false)
        }
        if hasRoomAgain { wakeup.signal() }
        if event == nil, isAbandoned {
            // Whoever hears of the cancellation may open the port again at once.
            await news()
            throw CancellationError()
        }
        if let error { throw error }
        return event
    }

    private func news() async {
        await withCheckedContinuation { (waiter: CheckedContinuation<Void, Never>) in change { $0.waiter = waiter } }
    }

    /// Wakes the task if the change leaves it something to read.
    private func change(_ body: (inout State) -> Void) {
        let waiter: CheckedContinuation<Void, Never>? = state.withLock { state in
            body(&state)
            guard state.hasNews else { return nil }
            defer { state.waiter = nil }
            return state.waiter
        }
        waiter?.resume()
    }
}
