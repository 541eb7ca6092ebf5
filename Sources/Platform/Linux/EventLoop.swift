import Geo
import Glibc

/// What an event loop runs. None of its methods may wait.
package protocol EventHandler: AnyObject {
    /// Finishes what the last turn began, and names what to wait for. Returns false when there is no more to do.
    func prepare(_ poller: inout Poller, at now: Instant) throws(Failure) -> Bool
    /// Acts on whatever is ready or due.
    func advance(to now: Instant, poller: Poller) throws(Failure)
    func handle(signal: CInt, at now: Instant) throws(Failure)
    /// Keeps an LED blinking while the loop waits, without the cost of a whole turn. Returns when it is next due.
    func blink(at now: Instant) -> Instant?
}

extension EventHandler {
    package func advance(to now: Instant, poller: Poller) {}
    package func handle(signal: CInt, at now: Instant) {}
    package func blink(at now: Instant) -> Instant? { nil }
}

/// The event loop that the service, the commands and PinfixKit all use.
///
/// It sleeps until a descriptor is ready, a deadline is due or a signal comes.
package final class EventLoop {
    package let clock: any SystemClock
    private var signals: Signals?
    private var poller: Poller = Poller()

    package init(clock: any SystemClock = KernelClock()) {
        self.clock = clock
        poller.countSuspends()
    }

    package convenience init(catching numbers: [CInt]) throws(Failure) {
        self.init()
        do throws(Errno) { signals = try Signals(numbers) } catch {
            throw Failure(
                .inputOutput, "Cannot watch for signals: \(error.reason).", remedy: "Check the limit on open files.")
        }
    }

    package func run(_ handler: some EventHandler) throws(Failure) { while try turn(handler) {} }

    /// Returns false when the handler has finished.
    package func turn(_ handler: some EventHandler) throws(Failure) -> Bool {
        poller.removeAll()
        poller.add(signals?.descriptor.number)
        guard try handler.prepare(&poller, at: clock.now) else { return false }
        wait(for: handler)
        let now = clock.now
        try handler.advance(to: now, poller: poller)
        guard let signals, poller.isReady(signals.descriptor.number) else { return true }
        while let number = signals.next() {
            // SIGCHLD only has to wake the loop. The handler reaps its children in `prepare`.
            if number != SIGCHLD { try handler.handle(signal: number, at: now) }
        }
        return true
    }

    private func wait(for handler: some EventHandler) {
        let deadline = poller.deadline
        repeat {
            poller.deadline = Instant.earliest(deadline, handler.blink(at: clock.now))
            clock.wait(for: &poller)
        } while poller.deadline != deadline && !poller.isAnyReady
    }
}
