import Geo
import Glibc
import PinfixLinux
import PinfixSettings

/// The part of a poll loop that the service and the foreground commands share: signals, a station and its hooks.
final class Loop {
    let station: Station
    let hooks: Hooks
    var poller: Poller = Poller()
    private let signals: Signals

    init(_ station: Station, hooks: HookSettings, signals: Signals) {
        self.station = station
        self.hooks = Hooks(hooks, isLive: station.source.isLive)
        self.signals = signals
    }

    /// The signals that every loop needs, and `more`. Until this is called, each would end the process.
    static func catchSignals(_ more: [CInt]) throws(Failure) -> Signals {
        do throws(Errno) {
            return try Signals(more + [SIGINT, SIGTERM, SIGCHLD])
        } catch {
            throw Failure(.inputOutput, "Cannot watch for signals: \(error.reason). Check the limit on open files.")
        }
    }

    /// Sleeps until there is something to do, which may be the caller's own, and returns the time.
    func wait(until deadline: Instant?, alsoWatching more: (inout Poller) -> Void = { _ in }) -> Instant {
        let now: Instant = .now
        poller.removeAll()
        poller.add(signals.descriptor.number)
        station.source.watch(with: &poller)
        more(&poller)
        let due = Instant.earliest(deadline, Instant.earliest(station.deadline(at: now), hooks.deadline))
        poller.wait(timeout: due.map { $0 - now })
        return .now
    }

    /// The next signal that has come, other than a hook's end.
    func nextSignal() -> CInt? { poller.isReady(signals.descriptor.number) ? pendingSignal() : nil }

    /// The same, for a caller that has been waiting on something else.
    func pendingSignal() -> CInt? {
        while let number = signals.next() {
            if number != SIGCHLD { return number }
        }
        return nil
    }

    /// Lets the hooks finish, until `limit` or a signal.
    func finishHooks(by limit: Instant?) {
        var now: Instant = .now
        hooks.prepareToEnd()
        hooks.advance(to: now)
        while hooks.isBusy, limit.map({ now < $0 }) ?? true {
            poller.removeAll()
            poller.add(signals.descriptor.number)
            poller.wait(timeout: Instant.earliest(limit, hooks.deadline).map { $0 - now })
            if nextSignal() != nil { break }
            now = .now
            hooks.advance(to: now)
        }
        hooks.abandon()
    }
}
