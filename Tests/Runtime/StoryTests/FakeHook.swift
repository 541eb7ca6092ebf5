import Geo
import Glibc
import PinfixHooks
import PinfixLinux
import PinfixLocation

/// The hook of docs/hooks.md that switches a siren. A story may make it fail in several ways.
final class FakeHook {
    enum Temper {
        case works, fails, asksForLater, hangs, isMissing
    }

    private final class Run: HookProcess {
        private let clock: FakeClock
        /// Nil for a run that hangs.
        private var end: Instant?
        private var finish: () -> HookEnding

        init(clock: FakeClock, end: Instant?, finish: @escaping () -> HookEnding) {
            (self.clock, self.end, self.finish) = (clock, end, finish)
        }

        func progress(_ poller: inout Poller) -> HookProgress {
            if let end, end <= clock.now { return .ended(finish()) }
            poller.wake(at: end)
            return .running
        }

        func kill() { (end, finish) = (clock.now, { .signalled(SIGKILL) }) }
    }

    var temper = Temper.works
    var isSirenOn = false

    private let clock: FakeClock

    init(clock: FakeClock) { self.clock = clock }

    func launch(_ command: [String], for event: Event) -> any HookProcess {
        Run(clock: clock, end: temper == .hangs ? nil : clock.now + .milliseconds(200)) { [self, temper] in
            switch temper {
            case .fails, .hangs: return .exited(status: 1)
            case .asksForLater: return .tryLater
            case .isMissing: return .notStarted(Errno(ENOENT))
            case .works:
                if event.name.isUrgent { isSirenOn = event.name == .alarm }
                return .success
            }
        }
    }
}
