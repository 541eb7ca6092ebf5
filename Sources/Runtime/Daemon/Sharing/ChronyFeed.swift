import Geo
import Glibc
import PinfixControl
import PinfixEngine
import PinfixLinux
import PinfixLocation
import PinfixReceiver
import PinfixText

/// Sends the receiver's time to chrony's SOCK reference clock, once a second.
struct ChronyFeed {
    /// chronyd may start after pinfix, or be restarting.
    private static let failuresBeforeWarning: Int = 10
    private static let longestGap: Duration = .seconds(5)

    let path: String
    private var check: TimeCheck = TimeCheck()
    private var doubt: TimeCheck.Doubt?
    private var latest: (second: Int64, at: Instant)?
    private var samples: Int = 0
    private var failure: (error: Errno, count: Int)?

    init(path: String) { self.path = path }

    /// Returns a warning when chrony has refused samples for a while.
    mutating func take(_ epoch: Epoch, began: Instant, clock: any SystemClock) -> Problem? {
        let time: Duration
        do throws(TimeCheck.Doubt) { time = try check.time(of: epoch, began: began, today: clock.wall.date) } catch {
            doubt = error
            return nil
        }
        doubt = nil
        guard time.components.seconds != latest?.second else { return nil }
        latest = (time.components.seconds, began)
        do throws(Errno) {
            // By path each time, since chronyd makes a new socket when it restarts.
            try Descriptor.send(Self.sample(time, whenSystemHad: Clocks.wall(at: began)), to: path)
            samples += 1
            failure = nil
        } catch {
            failure = (error, (failure?.count ?? 0) + 1)
        }
        return failure.flatMap { $0.count == Self.failuresBeforeWarning ? Problem(.chrony, advice(on: $0.error)) : nil }
    }

    func status(of engine: Engine, at now: Instant) -> Status.Chrony {
        guard let latest, now - latest.at < Self.longestGap else {
            let replay = engine.source.isLive ? nil : "A saved log sets no clock. Remove 'replay' from the settings."
            let cause = replay ?? engine.diagnosis?.failure.message ?? (doubt ?? .noFix).message
            return Status.Chrony(state: .waiting, samples: samples, message: cause)
        }
        return Status.Chrony(
            state: failure == nil ? .sending : .failing, samples: samples, message: failure.map { advice(on: $0.error) }
        )
    }

    /// chrony's `struct sock_sample`, as 64-bit systems lay it out. It is no pulse, and announces no leap second.
    static func sample(_ time: Duration, whenSystemHad system: Duration) -> [UInt8] {
        let (seconds, attoseconds) = system.components
        let words: [UInt64] = [
            UInt64(truncatingIfNeeded: seconds), UInt64(truncatingIfNeeded: attoseconds / 1_000_000_000_000),
            (time - system).inSeconds.bitPattern, 0, 0x534F_434B << 32,
        ]
        return (0..<40).map { UInt8(truncatingIfNeeded: words[$0 / 8] >> ($0 % 8 * 8)) }
    }

    private func advice(on error: Errno) -> String {
        let remedy =
            error.isPermission
            ? "Run 'sudo pinfix setup --chrony' and reboot."
            : error.isMissing
                ? "Start chrony, with a 'refclock SOCK' line for that path, as 'sudo pinfix setup --chrony' writes."
                : "See 'systemctl status chrony'."
        return "Cannot send the time to \(path.printable): \(error.reason). \(remedy)"
    }
}
