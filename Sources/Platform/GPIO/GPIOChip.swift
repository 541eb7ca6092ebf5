import Glibc
import PinfixCGPIO
import PinfixLinux
import PinfixText

package struct GPIOChip: Equatable, Sendable {
    package let path: String
    package let label: String
    package let lineCount: UInt32

    package init(path: String) throws(Errno) {
        var lineCount: UInt32 = 0
        label = try Self.name { pinfix_chip_describe(path, $0, &lineCount) }
        self.path = path
        self.lineCount = lineCount
    }

    /// Finds a chip by its label, or by a path or name in /dev. Labels last; numbers change between kernels.
    package static func find(_ name: String) throws(Failure) -> GPIOChip {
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
    package func holder(ofLine offset: UInt16) -> String? {
        let holder = try? Self.name { pinfix_line_holder(path, UInt32(offset), $0) }
        return holder == "" ? nil : holder
    }

    private static func failure(opening path: String, _ error: Errno) -> Failure {
        let problem = "Cannot open \(path.printable)"
        if error.isPermission {
            return Failure(.permission, "\(problem): \(error.reason). Join the group 'gpio', or use sudo.")
        }
        let reason = error.code == ENOTTY || error.code == ENODEV ? "it is not a GPIO chip" : error.reason
        return Failure(.unavailable, "\(problem): \(reason). Check 'gpio-chip' against the list from gpiodetect.")
    }

    private static func name(from fill: (UnsafeMutablePointer<CChar>) -> CInt) throws(Errno) -> String {
        var characters = [CChar](repeating: 0, count: Int(PINFIX_GPIO_NAME_SIZE))
        let code = fill(&characters)
        guard code == 0 else { throw Errno(code) }
        return String(decoding: characters.prefix { $0 != 0 }.map { UInt8(truncatingIfNeeded: $0) }, as: UTF8.self)
    }
}
