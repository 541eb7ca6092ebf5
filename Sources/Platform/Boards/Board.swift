import PinfixLinux
import PinfixText
import PinfixTextFile

/// A kind of board, as a file in `boards/` describes it.
package struct Board: Equatable, Sendable {
    /// The file's name without `.board`.
    package let name: String
    package let path: String
    package private(set) var title: String
    /// The device tree's names for it.
    package private(set) var compatible: [String] = []
    /// Whether its facts were checked against its maker's documents and device trees. It says nothing of real runs.
    package private(set) var isVerified: Bool = false
    /// The serial port on the header, and where its pins are.
    package private(set) var uart: String?
    package private(set) var uartPins: String?
    package private(set) var panel: PanelDefaults = PanelDefaults()
    /// Lines that the firmware's config.txt needs for the UART to work.
    package private(set) var configLines: [String] = []
    /// The names under which the kernel's command line may put a console on that UART, such as `serial0`.
    package private(set) var consoles: [String] = []
    /// Set-up steps that must be done by hand.
    package private(set) var notes: [String] = []

    static let suffix: String = ".board"

    private static let keys: [String] = [
        "title", "compatible", "verified", "uart", "uart-pins", "gpio-chip", "led", "button", "activity-led",
        "config-line", "console", "note",
    ]

    package init(path: String) throws(Failure) {
        let bytes: [UInt8]
        do throws(Errno) {
            bytes = try Files.read(path, limit: 65536)
        } catch {
            throw Failure(.settings, error.reading(path).message)
        }
        try self.init(path: path, bytes: bytes)
    }

    init(path: String, bytes: [UInt8]) throws(Failure) {
        self.path = path
        name = Self.name(ofFile: path)
        title = name
        for entry in KeyValueFile(bytes).entries {
            do throws(Failure) {
                switch entry.content {
                case .pair(let key, let value): try set(key, to: value)
                case .section: throw Failure(.settings, "A board file has no sections. Remove the heading.")
                case .malformed(let message): throw Failure(.settings, message)
                }
            } catch {
                throw Failure(.settings, "\(path.printable), line \(entry.line): \(error.message)")
            }
        }
    }

    package static func name(ofFile path: String) -> String {
        let file = Files.name(of: path)
        return file.asciiLowercased.hasSuffix(suffix) ? String(file.dropLast(suffix.count)) : file
    }

    private mutating func set(_ key: String, to value: String) throws(Failure) {
        guard Self.keys.contains(key) else {
            throw Failure(.settings, "\(key.cited) is not a key of a board file.\(key.suggestion(among: Self.keys))")
        }
        guard !value.isEmpty else { throw Failure(.settings, "'\(key)' has no value. Give one, or remove the line.") }
        switch key {
        case "title": title = value
        // Not `words`: each name holds a comma.
        case "compatible": compatible += value.unicodeScalars.split { $0.isBlank }.map { String($0).asciiLowercased }
        case "uart": uart = value
        case "uart-pins": uartPins = value
        case "gpio-chip": panel.gpioChip = value
        case "led": panel.led = try LineSpec(value, forLED: true)
        case "button": panel.button = try LineSpec(value, forLED: false)
        case "activity-led": panel.activityLEDs += value.words
        case "config-line": configLines.append(value)
        case "console": consoles += value.words
        case "note": notes.append(value)
        default:
            guard let answer = value.yesOrNo else { throw Failure(.settings, "'\(key)' must be yes or no.") }
            isVerified = answer
        }
    }
}
