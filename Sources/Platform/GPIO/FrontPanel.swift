import Geo
import PinfixLinux

/// The LEDs, the button, the buzzer and the receiver's power line, as the service uses them. Tests supply their own.
package protocol FrontPanel: AnyObject {
    /// One message, with its remedy, for each line that is missing, is busy or has stopped working.
    var problems: [String] { get }

    /// Starts the pattern of `indication`. If it is shown already, its pattern goes on without a restart.
    func show(_ indication: Indication, at now: Instant)
    /// Flickers briefly, then goes back to what was shown.
    func acknowledge(at now: Instant)
    /// Switches the LEDs if their pattern calls for it. Returns when to call this again, or nil if they stay as they
    /// are.
    func blink(at now: Instant) -> Instant?
    func setReceiverPower(_ isOn: Bool)
    func setBuzzer(_ isOn: Bool)
    /// Tries again to claim the lines that have a problem. At boot, a chip may appear, or get its permissions from
    /// udev, only after the service has started.
    func retryMissingLines(at now: Instant)
    func watch(with poller: inout Poller)
    func advance(to now: Instant, poller: Poller) -> Gesture?
    /// Frees every line. It switches the LEDs and the buzzer off first, because some kernels go on driving a freed line
    /// at its last level.
    func release()
}
