import Glibc
import PinfixBoards
import PinfixCGPIO
import PinfixLinux
import PinfixText

/// Throws the errno that a function of `PinfixCGPIO` has returned, unless it is 0.
func check(_ code: CInt) throws(Errno) { if code != 0 { throw Errno(code) } }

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
                .settings, "\(chip.path) has only \(chip.lineCount) lines, counted from 0.",
                remedy: "Choose another line.")
        }
        let isOutput = connection.role != .button
        var claimed: OpaquePointer?
        let code = pinfix_line_request(chip.path, UInt32(offset), isOutput, connection.activeLow, &claimed)
        guard let claimed else { throw Self.refusal(Errno(code), chip: chip, offset: offset) }
        handle = claimed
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
            .unavailable, "The line is busy: \(holder) holds it.",
            remedy: "Stop that program or driver, or choose another line.")
    }
}
