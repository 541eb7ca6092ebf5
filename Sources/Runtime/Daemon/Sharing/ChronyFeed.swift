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
    /// chronyd may start after pinfix, or be restarting, so a few refused samples are not worth a warning.
    private static let failuresBeforeWarning: Int = 10
    /// With no sample for this long, the feed counts as waiting again.
    private static let longestGap: Duration = .seconds(5)

    let path: String
    private var check: TimeCheck = TimeCheck()
    private var doubt: TimeCheck.Doubt?
    /// The second of the newest sample, and when it was taken.
    private var latest: (second: Int64, at: Instant)?
    private var samples: Int = 0
    /// The error of the newest sample, and how many in a row have failed.
    private var failure: (error: Errno, count: Int)?

    init(path: String) { self.path = path }

    /// Returns a warning when chrony has refused samples for a while.
    mutating func take(_ epoch: Epoch, began: Instant, load: LineLoad, clock: any SystemClock) -> Problem? {
        let time: Duration
        do throws(TimeCheck.Doubt) {
            time = try check.time(of: epoch, began: began, load: load, today: clock.wall.date)
        } catch {
            doubt = error
            return nil
        }
        doubt = nil
        guard time.components.seconds != latest?.second else { return nil }
        latest = (time.components.seconds, began)
        do throws(Errno) {
            // The sample is sent to the path and not over a connection, since chronyd makes a new socket when it
            // restarts.
            try Descriptor.send(Self.sample(time, whenSystemHad: Clocks.wall(at: began)), to: path)
            samples += 1
            failure = nil
        } catch {
            failure = (error, (failure?.count ?? 0) + 1)
        }
        guard let failure, failure.count == Self.failuresBeforeWarning else { return nil }
        return Problem(.chrony, advice(on: failure.error))
    }

    func status(of engine: Engine, at now: Instant) -> Status.Chrony {
        guard let latest, now - latest.at < Self.longestGap else {
            let replay = engine.source.isLive ? nil : "A saved log sets no clock. Remove 'replay' from the settings."
            let cause = replay ?? engine.diagnosis?.failure.message ?? (doubt ?? .noFix).message
            return Status.Chrony(state: .waiting, samples: samples, message: cause)
        }
        guard let failure else { return Status.Chrony(state: .sending, samples: samples, message: nil) }
        return Status.Chrony(state: .failing, samples: samples, message: advice(on: failure.error))
    }

    /// Returns chrony's `struct sock_sample`, as a little-endian 64-bit system lays it out.
    static func sample(_ time: Duration, whenSystemHad system: Duration) -> [UInt8] {
        let seconds = UInt64(truncatingIfNeeded: system.components.seconds)
        let microseconds = UInt64(truncatingIfNeeded: system.components.attoseconds / 1_000_000_000_000)
        let offset = (time - system).inSeconds.bitPattern
        // The sample is not from a pulse, and announces no leap second.
        let pulseAndLeap: UInt64 = 0
        // Four bytes of padding come before the magic number, which spells "SOCK".
        let paddingAndMagic: UInt64 = 0x534F_434B << 32
        return [seconds, microseconds, offset, pulseAndLeap, paddingAndMagic].flatMap { word in
            (0..<8).map { byte in UInt8(truncatingIfNeeded: word >> (8 * byte)) }
        }
    }

    private func advice(on error: Errno) -> String {
        let remedy =
            if error.isPermission {
                "Run 'sudo pinfix setup --chrony' and reboot."
            } else if error.isMissing {
                "Start chrony, with a 'refclock SOCK' line for that path, as 'sudo pinfix setup --chrony' writes."
            } else {
                "See 'systemctl status chrony'."
            }
        return "Cannot send the time to \(path.printable): \(error.reason). \(remedy)"
    }
}
