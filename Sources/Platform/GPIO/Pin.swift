import PinfixBoards
import PinfixLinux

/// A claimed line, freed when the last reference goes. Levels are logical: polarity is the pin's business.
protocol OutputPin: AnyObject {
    func set(_ isActive: Bool) throws(Errno)
}

protocol InputPin: AnyObject {
    var descriptor: CInt { get }
    func isActive() throws(Errno) -> Bool
    /// The oldest edge that waits: the level after it, and how long ago it happened.
    func nextEdge() throws(Errno) -> (isActive: Bool, age: Duration)?
}

/// Where a panel gets its pins.
protocol PinSource {
    func output(for connection: Connection) throws(Failure) -> any OutputPin
    func input(for connection: Connection) throws(Failure) -> any InputPin
}

struct KernelPins: PinSource {
    var activityLEDs: [String]

    func output(for connection: Connection) throws(Failure) -> any OutputPin {
        if connection.line == .activity {
            // systemd keeps the runtime folder until ExecStopPost has run.
            return try ActivityLED(names: activityLEDs, memoryFolder: Environment["RUNTIME_DIRECTORY"])
        }
        return try GPIOLine(connection)
    }

    func input(for connection: Connection) throws(Failure) -> any InputPin { try GPIOLine(connection) }
}
