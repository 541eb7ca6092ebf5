import PinfixLinux
import Synchronization

/// Carries events from the reading thread to the one task that asked for them.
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

    /// Whether the source should not be read on for now. A saved log can wait for a slow task, but a receiver cannot.
    var holdsUpSource: Bool { !isLive && state.withLock { $0.events.count >= Self.capacity } }

    func post(_ event: GPS.Event) {
        change { state in
            guard !state.isAbandoned else { return }
            state.events.append(event)
            guard isLive, state.events.count > Self.capacity else { return }
            state.events.remove(at: state.events.firstIndex { $0.isRoutine } ?? state.events.startIndex)
        }
    }

    /// Ends the sequence. Call it only after the port has been closed, so that the task may open it again at once.
    func finish(throwing error: GPSError?) {
        change { state in
            state.isFinished = true
            state.error = error
        }
    }

    /// Tells the reading thread that the task wants no more events.
    func abandon() {
        change { state in
            state.isAbandoned = true
            state.events = []
            // A saved log holds no port that the task must wait for, and the thread may be stuck opening a named pipe.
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
            // Wait for the port to be closed, because the caller may open it again as soon as it hears of the
            // cancellation.
            await news()
            throw CancellationError()
        }
        if let error { throw error }
        return event
    }

    /// Waits until there is an event, or the sequence has ended.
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
