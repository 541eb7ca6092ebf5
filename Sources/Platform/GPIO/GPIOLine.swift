import Glibc
import PinfixBoards
import PinfixCGPIO
import PinfixLinux
import PinfixText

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
            return try ActivityLED(
                names: activityLEDs, activeLow: connection.activeLow, memoryFolder: Environment["RUNTIME_DIRECTORY"])
        }
        return try GPIOLine(connection)
    }

    func input(for connection: Connection) throws(Failure) -> any InputPin { try GPIOLine(connection) }
}

private func check(_ code: CInt) throws(Errno) { if code != 0 { throw Errno(code) } }

/// One line of a GPIO chip, through libgpiod.
final class GPIOLine: OutputPin, InputPin {
    private let handle: OpaquePointer

    init(_ connection: Connection) throws(Failure) {
        guard case .line(let chipName?, let offset) = connection.line else {
            throw Failure(
                .settings, "No GPIO chip is known for this machine.",
                remedy: "Set 'board', or name the chip in 'gpio-chip'.")
        }
        let chip = try GPIOChip.find(chipName)
        guard offset < chip.lineCount else {
            throw Failure(
                .settings, "\(chip.path) has only \(chip.lineCount) lines, counted from 0.", remedy: "Choose another.")
        }
        var made: OpaquePointer?
        let code = pinfix_line_request(
            chip.path, UInt32(offset), connection.role != .button, connection.activeLow, &made)
        guard let made else { throw Self.refusal(Errno(code), chip: chip, offset: offset) }
        handle = made
    }

    deinit { pinfix_line_release(handle) }

    var descriptor: CInt { pinfix_line_descriptor(handle) }

    func set(_ isActive: Bool) throws(Errno) { try check(pinfix_line_set(handle, isActive)) }

    func isActive() throws(Errno) -> Bool {
        var isActive = false
        try check(pinfix_line_get(handle, &isActive))
        return isActive
    }

    func nextEdge() throws(Errno) -> (isActive: Bool, age: Duration)? {
        var isActive = false
        var age: Int64 = 0
        let code = pinfix_line_next_edge(handle, &isActive, &age)
        if code == EAGAIN || code == EINTR { return nil }
        try check(code)
        return (isActive, .nanoseconds(age))
    }

    private static func refusal(_ error: Errno, chip: GPIOChip, offset: UInt16) -> Failure {
        guard error.code == EBUSY else {
            return Failure(
                .unavailable, "The kernel refused the line: \(error.reason).", remedy: "Choose another line.")
        }
        let holder = chip.holder(ofLine: offset)?.cited ?? "another program or a driver"
        return Failure(
            .unavailable, "The line is busy: \(holder) holds it.", remedy: "Stop that, or choose another line.")
    }
}

private struct GPIOChip {
    let path: String
    let label: String
    let lineCount: UInt32

    init(path: String) throws(Errno) {
        var lineCount: UInt32 = 0
        label = try Self.name { pinfix_chip_describe(path, $0, &lineCount) }
        self.path = path
        self.lineCount = lineCount
    }

    /// Finds a chip by its label, or by a path or name in /dev. Labels last; numbers change between kernels.
    static func find(_ name: String) throws(Failure) -> GPIOChip {
        let isPath = name.utf8.contains(UInt8(ascii: "/"))
        let path = isPath ? name : name.hasPrefix("gpiochip") ? "/dev/" + name : nil
        let devices = ((try? Files.names(in: "/dev")) ?? []).filter { $0.hasPrefix("gpiochip") }
        var labels: [String] = []
        var refusal: Failure?
        for candidate in path.map({ [$0] }) ?? devices.map({ "/dev/" + $0 }) {
            do throws(Errno) {
                let chip = try GPIOChip(path: candidate)
                if path != nil || chip.label.asciiLowercased == name.asciiLowercased { return chip }
                if !labels.contains(chip.label.cited) { labels.append(chip.label.cited) }
            } catch {
                if refusal == nil { refusal = failure(opening: candidate, error) }
            }
        }
        if let refusal { throw refusal }
        let advice =
            labels.isEmpty
            ? "This machine has none: set 'board = none' to do without." : "Set 'gpio-chip' to \(labels.alternatives)."
        throw Failure(.unavailable, "No GPIO chip is labelled \(name.cited). \(advice)")
    }

    /// The name that the line's user gave, if it has one.
    func holder(ofLine offset: UInt16) -> String? {
        let holder = try? Self.name { pinfix_line_holder(path, UInt32(offset), $0) }
        return holder == "" ? nil : holder
    }

    private static func failure(opening path: String, _ error: Errno) -> Failure {
        let problem = "Cannot open \(path.printable)"
        if error.isPermission {
            return Failure(.permission, "\(problem): \(error.reason).", remedy: "Join the group 'gpio', or use sudo.")
        }
        let reason = error.code == ENOTTY || error.code == ENODEV ? "it is not a GPIO chip" : error.reason
        return Failure(
            .unavailable, "\(problem): \(reason).", remedy: "Check 'gpio-chip' against the list from gpiodetect.")
    }

    private static func name(from fill: (UnsafeMutablePointer<CChar>) -> CInt) throws(Errno) -> String {
        var characters = [CChar](repeating: 0, count: Int(PINFIX_GPIO_NAME_SIZE))
        try check(fill(&characters))
        return String(decoding: characters.prefix { $0 != 0 }.map { UInt8(truncatingIfNeeded: $0) }, as: UTF8.self)
    }
}
