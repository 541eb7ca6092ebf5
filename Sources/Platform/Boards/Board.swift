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
        "activity-led-inverted", "config-line", "console", "note",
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
        for entry in KeyValueFile(bytes).entries {
            do throws(Failure) {
                switch entry.content {
                case .pair(let key, let value): try set(key, to: value)
                case .section: throw Failure(.settings, "A board file has no sections.", remedy: "Remove the heading.")
                case .badLine(let failure), .badHeading(let failure): throw failure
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
        guard !value.isEmpty else {
            throw Failure(.settings, "'\(key)' has no value.", remedy: "Give one, or remove the line.")
        }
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
    /// The board that the setting means: `auto`, `none`, a name, or the path of a board file. It is nil for `none`,
    /// and for `auto` on an unknown machine. The device tree and /etc are looked for under `root`.
    package static func find(_ setting: String, root: String = "/") throws(Failure) -> Board? {
        try BoardCatalogue(root: root).find(setting)
    }
}

/// The board files on this machine.
package struct BoardCatalogue: Sendable {
    private let root: String
    private let folders: [String]

    package init(root: String = "/", programFolder: String? = Files.programFolder) {
        self.root = root.hasSuffix("/") ? root : root + "/"
        folders = [self.root + "etc/pinfix/boards"] + (programFolder.map(Self.shippedFolders) ?? [])
    }

    /// Every board file. One in /etc hides a shipped one of the same name.
    package var paths: [String] {
        var found: [String] = []
        for folder in folders {
            for file in (try? Files.names(in: folder)) ?? [] {
                guard file.asciiLowercased.hasSuffix(Board.suffix), !file.hasPrefix(".") else { continue }
                if !found.contains(where: { Self.key($0) == Self.key(file) }) { found.append(folder + "/" + file) }
            }
        }
        return found
    }

    /// What the device tree calls this machine, most exact first. It is empty on a PC.
    package var machine: [String] {
        // The second is the same file. /proc's is only a link, which a sandbox may hide.
        let places = ["proc/device-tree/compatible", "sys/firmware/devicetree/base/compatible"]
        let bytes = places.compactMap { try? Files.read(root + $0, limit: 4096) }.first ?? []
        return bytes.split(separator: 0).map { String(decoding: $0, as: UTF8.self).trimmed.asciiLowercased }
    }

    package func find(_ setting: String) throws(Failure) -> Board? {
        let word = setting.trimmed.asciiLowercased
        if word == "none" { return nil }
        if word == "auto" { return try recognise() }
        if setting.utf8.contains(UInt8(ascii: "/")) { return try Board(path: setting) }
        let paths = paths
        if let path = paths.first(where: { Self.key($0) == Self.key(word) }) { return try Board(path: path) }
        if word.hasSuffix(Board.suffix), Files.exists(setting) { return try Board(path: setting) }
        let names = ["auto", "none"] + paths.map(Self.key).sorted()
        throw Failure(
            .settings,
            "There is no board \(setting.cited).\(word.suggestion(among: names)) "
                + "Choose \((names + ["the path of a board file"]).alternatives).")
    }

    /// A broken file matters only if no other fits, since it may have been the one.
    private func recognise() throws(Failure) -> Board? {
        let machine = machine
        guard !machine.isEmpty else { return nil }
        var boards: [Board] = []
        var broken: Failure?
        for path in paths {
            do throws(Failure) { boards.append(try Board(path: path)) } catch { broken = broken ?? error }
        }
        for name in machine {
            if let board = boards.first(where: { $0.compatible.contains(name) }) { return board }
        }
        if let broken { throw broken }
        return nil
    }

    private static func key(_ path: String) -> String { Board.name(ofFile: path).asciiLowercased }

    private static func shippedFolders(besideProgramIn folder: String) -> [String] {
        // SwiftPM builds into CHECKOUT/.build/TRIPLE/CONFIGURATION.
        var above = folder
        while Files.name(of: above) != ".build", Files.folder(of: above) != above { above = Files.folder(of: above) }
        let checkout = Files.name(of: above) == ".build" ? [Files.folder(of: above) + "/boards"] : []
        return [Files.folder(of: folder) + "/share/pinfix/boards"] + checkout
    }
}
