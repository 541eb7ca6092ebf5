import PinfixLinux
import PinfixText
import PinfixTextFile

/// A kind of board, as a file in `boards/` describes it.
package struct Board: Equatable, Sendable {
    /// The file's name without `.board`.
    package let name: String
    package let path: String
    package private(set) var title: String
    /// The names that the device tree's `compatible` property has for this board.
    package private(set) var compatible: [String] = []
    /// Whether the file was checked against the maker's documents and device trees. It does not mean that pinfix has
    /// been run on the real board.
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
        "title", "compatible", "verified", "uart", "uart-pins", "gpio-chip", "led", "wired-led", "button",
        "activity-led", "activity-led-inverted", "config-line", "console", "note",
    ]

    package init(path: String) throws(Failure) {
        let bytes: [UInt8]
        do { bytes = try Files.read(path, limit: 65536) } catch {
            throw Failure(.settings, error.cause, remedy: error.remedy)
        }
        try self.init(path: path, bytes: bytes)
    }

    init(path: String, bytes: [UInt8]) throws(Failure) {
        self.path = path
        name = Self.name(ofFile: path)
        title = name
        let entries = KeyValueFile(bytes).entries
        guard !entries.isEmpty else {
            throw Failure(
                .settings, "The board file \(path.printable) has no keys.",
                remedy: "Copy it again, or set 'board = none' to use no board file.")
        }
        for entry in entries {
            do throws(Failure) {
                switch entry.content {
                case .pair(let key, let value): try set(key, to: value)
                case .section: throw Failure(.settings, "A board file has no sections.", remedy: "Remove the heading.")
                case .badLine(let failure), .badHeading(let failure): throw failure
                }
            } catch {
                throw Failure(.settings, "\(path.printable), line \(entry.line): \(error.cause)", remedy: error.remedy)
            }
        }
    }

    package static func name(ofFile path: String) -> String {
        let file = Files.name(of: path)
        return file.asciiLowercased.hasSuffix(suffix) ? String(file.dropLast(suffix.count)) : file
    }

    private mutating func set(_ key: String, to value: String) throws(Failure) {
        guard Self.keys.contains(key) else {
            throw Failure(.settings, "\(key.cited) is not a key of a board file.", remedy: key.didYouMean(Self.keys))
        }
        guard !value.isEmpty else {
            throw Failure(.settings, "'\(key)' has no value.", remedy: "Give one, or remove the line.")
        }
        switch key {
        case "title": title = value
        // A name such as "raspberrypi,4-model-b" holds a comma, so only spaces separate these.
        case "compatible": compatible += value.unicodeScalars.split { $0.isBlank }.map { String($0).asciiLowercased }
        case "uart": uart = value
        case "uart-pins": uartPins = value
        case "gpio-chip": panel.gpioChip = value
        case "led": panel.led = try LineSpec(value, forLED: true)
        case "wired-led": panel.wiredLED = try LineSpec(value, forLED: false)
        case "button": panel.button = try LineSpec(value, forLED: false)
        case "activity-led": panel.activityLEDs += value.words
        case "activity-led-inverted": panel.isActivityLEDInverted = try Self.answer(value, to: key)
        case "config-line": configLines.append(value)
        case "console": consoles += value.words
        case "note": notes.append(value)
        default: isVerified = try Self.answer(value, to: key)
        }
    }

    private static func answer(_ value: String, to key: String) throws(Failure) -> Bool {
        guard let answer = value.yesOrNo else { throw Failure(.settings, "'\(key)' must be yes or no.") }
        return answer
    }
}

extension Board {
    /// Finds the board that the `board` setting names: `auto`, `none`, a name, or the path of a board file.
    ///
    /// Returns nil for `none`, and for `auto` on an unknown machine. The device tree and /etc are read under `root`.
    package static func find(_ setting: String, root: String = "/") throws(Failure) -> Board? {
        try BoardCatalogue(root: root).find(setting)
    }
}
