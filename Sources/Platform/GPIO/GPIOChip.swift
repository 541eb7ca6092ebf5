import Glibc
import PinfixCGPIO
import PinfixLinux
import PinfixText

/// A GPIO chip of the kernel, such as /dev/gpiochip0.
struct GPIOChip {
    let path: String
    let label: String
    let lineCount: UInt32

    private init(path: String) throws(Failure) {
        var lineCount: UInt32 = 0
        do throws(Errno) {
            label = try Self.string { pinfix_chip_describe(path, $0, &lineCount) }
        } catch {
            throw Self.failure(opening: path, error)
        }
        self.path = path
        self.lineCount = lineCount
    }

    /// `name` is a path, a name in /dev such as `gpiochip0`, or a label. Board files use labels, because the chips'
    /// numbers change between kernel versions.
    static func find(_ name: String) throws(Failure) -> GPIOChip {
        if name.utf8.contains(UInt8(ascii: "/")) { return try GPIOChip(path: name) }
        if name.hasPrefix("gpiochip") { return try GPIOChip(path: "/dev/" + name) }
        return try find(label: name)
    }

    private static func find(label: String) throws(Failure) -> GPIOChip {
        var otherLabels: [String] = []
        var firstFailure: Failure?
        for name in (try? Files.names(in: "/dev")) ?? [] where name.hasPrefix("gpiochip") {
            do throws(Failure) {
                let chip = try GPIOChip(path: "/dev/" + name)
                if chip.label.asciiLowercased == label.asciiLowercased { return chip }
                if !otherLabels.contains(chip.label.cited) { otherLabels.append(chip.label.cited) }
            } catch {
                firstFailure = firstFailure ?? error
            }
        }
        // A chip that could not be opened may be the one with this label.
        if let firstFailure { throw firstFailure }
        let cause = "No GPIO chip is labelled \(label.cited)."
        if otherLabels.isEmpty {
            throw Failure(
                .unavailable, cause + " This machine has none.", remedy: "Set 'board = none' to do without GPIO.")
        }
        throw Failure(.unavailable, cause, remedy: "Set 'gpio-chip' to \(otherLabels.alternatives).")
    }

    /// The name under which a program or driver has claimed the line. Returns nil if it gave none.
    func holder(ofLine offset: UInt16) -> String? {
        let holder = try? Self.string { pinfix_line_holder(path, UInt32(offset), $0) }
        return holder == "" ? nil : holder
    }

    private static func failure(opening path: String, _ error: Errno) -> Failure {
        let problem = "Cannot open \(path.printable)"
        if error.isPermission {
            return Failure(.permission, "\(problem): \(error.reason).", remedy: "Join the group 'gpio', or use sudo.")
        }
        let isOtherDevice = error.code == ENOTTY || error.code == ENODEV
        let reason = isOtherDevice ? "it is not a GPIO chip" : error.reason
        return Failure(
            .unavailable, "\(problem): \(reason).", remedy: "Check 'gpio-chip' against the list from gpiodetect.")
    }

    /// Lends a buffer to a C function that writes a name into it, and returns that name.
    private static func string(from fill: (UnsafeMutablePointer<CChar>) -> CInt) throws(Errno) -> String {
        var characters = [CChar](repeating: 0, count: Int(PINFIX_GPIO_NAME_SIZE))
        try check(fill(&characters))
        return String(decoding: characters.prefix { $0 != 0 }.map { UInt8(truncatingIfNeeded: $0) }, as: UTF8.self)
    }
}
