import PinfixLinux
import PinfixText

/// The user's wiring. Nil means the board's default.
package struct PanelSettings: Equatable, Sendable {
    package var led: LineSpec?
    package var ledSearching: LineSpec?
    /// Shows tracking too.
    package var ledDone: LineSpec?
    package var ledError: LineSpec?
    package var ledActiveLow: Bool = false
    package var button: LineSpec?
    package var buttonActiveLow: Bool = true
    /// A label or a path.
    package var gpioChip: String?
    package var powerLine: LineSpec?
    package var powerActiveLow: Bool = false

    package init() {}

    package var switchesPower: Bool { powerLine != nil && powerLine != .unused }
}

/// The wiring that a board file suggests.
package struct PanelDefaults: Equatable, Sendable {
    package var gpioChip: String?
    package var led: LineSpec = .unused
    package var button: LineSpec = .unused
    /// The names in /sys/class/leds that the activity LED has had, newest first.
    package var activityLEDs: [String] = []
    /// Whether a brightness of 0 lights it.
    package var isActivityLEDInverted: Bool = false

    package init() {}
}

/// One line that the panel needs, and what for.
package struct Connection: Equatable, Sendable {
    package enum Role: Equatable, Sendable {
        case led(shows: States)
        case button
        case power
    }

    /// The states that can each have an LED of their own.
    package struct States: OptionSet, Sendable {
        package let rawValue: UInt8

        package init(rawValue: UInt8) { self.rawValue = rawValue }

        package static let searching: States = States(rawValue: 1)
        package static let done: States = States(rawValue: 2)
        package static let error: States = States(rawValue: 4)
    }

    package var role: Role
    package var line: LineSpec
    package var activeLow: Bool
    /// The setting that chooses this line.
    package var setting: String
}

/// The lines that the settings and the board's defaults come to.
package struct Wiring: Equatable, Sendable {
    package private(set) var connections: [Connection] = []
    /// Lines that were asked for twice.
    package private(set) var conflicts: [String] = []

    package init(_ settings: PanelSettings, defaults: PanelDefaults?) {
        var chosen: [Connection] = []
        var suggested: [Connection] = []
        func want(_ role: Connection.Role, _ setting: String, _ own: LineSpec?, or usual: LineSpec?, activeLow: Bool) {
            guard var line = own ?? usual, line != .unused else { return }
            if case .line(nil, let offset) = line {
                line = .line(chip: settings.gpioChip ?? defaults?.gpioChip, offset: offset)
            }
            let isInverted = line == .activity && defaults?.isActivityLEDInverted == true
            let connection = Connection(role: role, line: line, activeLow: activeLow != isInverted, setting: setting)
            if own == nil { suggested.append(connection) } else { chosen.append(connection) }
        }
        let leds: [(setting: String, line: LineSpec?, state: Connection.States)] = [
            ("led-searching", settings.ledSearching, .searching), ("led-done", settings.ledDone, .done),
            ("led-error", settings.ledError, .error),
        ]
        for (setting, line, state) in leds {
            want(
                .led(shows: state), line == nil ? "led" : setting, line ?? settings.led, or: defaults?.led,
                activeLow: settings.ledActiveLow)
        }
        want(.button, "button", settings.button, or: defaults?.button, activeLow: settings.buttonActiveLow)
        want(.power, "power-line", settings.powerLine, or: nil, activeLow: settings.powerActiveLow)
        // What the user chose goes first, so that a default never takes its line.
        for connection in chosen + suggested { add(connection) }
    }

    private mutating func add(_ connection: Connection) {
        guard let index = connections.firstIndex(where: { $0.line == connection.line }) else {
            return connections.append(connection)
        }
        if case .led(let shown) = connections[index].role, case .led(let more) = connection.role {
            connections[index].role = .led(shows: shown.union(more))
            return
        }
        let conflict =
            "'\(connection.setting)' is not in use: \(connection.line.text) is taken by "
            + "'\(connections[index].setting)'. Give one of them another line, or none."
        if !conflicts.contains(conflict) { conflicts.append(conflict) }
    }
}

/// What a setting such as `led` or `button` names.
package enum LineSpec: Hashable, Sendable {
    /// Written `none`.
    case unused
    /// The board's own LED.
    case activity
    /// With no chip of its own, a line is on the chip that the settings or the board name.
    case line(chip: String?, offset: UInt16)

    /// Reads `17`, `GPIO17`, `chip:17` or `none`, and `activity` too if it is for an LED.
    package init(_ text: String, forLED: Bool) throws(Failure) {
        let word = text.trimmed.asciiLowercased
        if ["none", "no", "off"].contains(word) {
            self = .unused
            return
        }
        if word == "activity" || word == "act" {
            guard forLED else {
                throw Failure(.settings, "Only an LED can be 'activity'.", remedy: "Name a GPIO line, as in 27.")
            }
            self = .activity
            return
        }
        let colon = text.utf8.lastIndex(of: UInt8(ascii: ":"))
        let chip = colon.map { String(decoding: text.utf8[..<$0], as: UTF8.self).trimmed }
        let number = colon.map { String(decoding: text.utf8[$0...].dropFirst(), as: UTF8.self) } ?? text
        guard let offset = Self.offset(in: number), chip != "" else {
            let forms = ["17", "GPIO17", "CHIP:17", "none"] + (forLED ? ["activity"] : [])
            let caution = word.hasPrefix("pin") ? " Use the GPIO number: a Pi's pin 11 is GPIO17." : ""
            throw Failure(
                .settings, "\(text.cited) is not a GPIO line.", remedy: "Write \(forms.alternatives).\(caution)")
        }
        self = .line(chip: chip, offset: offset)
    }

    /// As a setting would give it.
    package var text: String {
        switch self {
        case .unused: "none"
        case .activity: "activity"
        case .line(let chip?, let offset): "\(chip):\(offset)"
        case .line(nil, let offset): "GPIO\(offset)"
        }
    }

    private static func offset(in text: String) -> UInt16? {
        let word = text.trimmed.asciiLowercased
        let prefix = ["gpio", "bcm"].first { word.hasPrefix($0) } ?? ""
        let digits = word.dropFirst(prefix.count).trimmed
        return digits.utf8.allSatisfy { (0x30...0x39).contains($0) } ? UInt16(digits) : nil
    }
}
