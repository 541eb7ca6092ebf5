import Glibc
import PinfixBoards
import PinfixLinux

/// A line that is claimed as an output, until the last reference to it goes. The pin itself inverts the level of an
/// active-low line, so `isActive` always means lit, sounding or powered.
protocol OutputPin: AnyObject {
    func set(_ isActive: Bool) throws(Errno)
}

/// A line that is claimed as an input, until the last reference to it goes. `isActive` always means pressed.
protocol InputPin: AnyObject {
    /// It is readable while edges wait to be read.
    var descriptor: CInt { get }
    func isActive() throws(Errno) -> Bool
    /// Takes the oldest unread edge: the level after it, and how long ago it happened. Returns nil if there is none.
    func nextEdge() throws(Errno) -> (isActive: Bool, age: Duration)?
}

/// Claims the pins for a panel. Tests supply a source of their own.
protocol PinSource {
    func output(for connection: Connection) throws(Failure) -> any OutputPin
    func input(for connection: Connection) throws(Failure) -> any InputPin
}

/// Claims the real GPIO lines, and the board's activity LED.
struct KernelPins: PinSource {
    var activityLEDs: [String]

    func output(for connection: Connection) throws(Failure) -> any OutputPin {
        if connection.line == .activity {
            // The LED's trigger is saved in the runtime folder. systemd keeps that folder until ExecStopPost= has run,
            // which restores the trigger after a crash.
            return try ActivityLED(
                names: activityLEDs, activeLow: connection.activeLow, memoryFolder: Environment["RUNTIME_DIRECTORY"])
        }
        return try GPIOLine(connection)
    }

    func input(for connection: Connection) throws(Failure) -> any InputPin { try GPIOLine(connection) }
}
