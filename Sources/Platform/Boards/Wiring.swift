/// The settings for the LEDs, the button, the buzzer and the receiver's power line. Nil means the board's default.
package struct PanelSettings: Equatable, Sendable {
    package var led: LineSpec?
    package var ledSearching: LineSpec?
    /// The LED that shows a finished search, and also a running track.
    package var ledDone: LineSpec?
    package var ledError: LineSpec?
    package var ledActiveLow: Bool = false
    package var button: LineSpec?
    package var buttonActiveLow: Bool = true
    package var buzzer: LineSpec?
    package var buzzerActiveLow: Bool = false
    /// The GPIO chip's label or path.
    package var gpioChip: String?
    package var powerLine: LineSpec?
    package var powerActiveLow: Bool = false

    package init() {}

    package var switchesPower: Bool { powerLine != nil && powerLine != .unused }

    /// Whether a buzzer is set, on a line that no other setting has taken.
    package var hasBuzzer: Bool { Wiring(self, defaults: nil).connections.contains { $0.role == .buzzer } }
}

/// The wiring that a board file suggests.
package struct PanelDefaults: Equatable, Sendable {
    package var gpioChip: String?
    package var led: LineSpec = .unused
    /// The usual line for a wired LED. It is driven only if the settings name it, since an add-on board may have a
    /// relay there.
    package var wiredLED: LineSpec?
    package var button: LineSpec = .unused
    /// The names in /sys/class/leds that the activity LED has had, newest first.
    package var activityLEDs: [String] = []
    /// Whether the activity LED is lit when its brightness is 0.
    package var isActivityLEDInverted: Bool = false

    package init() {}
}

/// One GPIO line that is in use, and what it is used for.
package struct Connection: Equatable, Sendable {
    package enum Role: Equatable, Sendable {
        case led(shows: States)
        case button
        case buzzer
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

/// The GPIO lines to use, worked out from the settings and the board's defaults.
package struct Wiring: Equatable, Sendable {
    package private(set) var connections: [Connection] = []
    /// A message for each setting that is ignored because another setting has its line.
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
        want(.buzzer, "buzzer", settings.buzzer, or: nil, activeLow: settings.buzzerActiveLow)
        want(.power, "power-line", settings.powerLine, or: nil, activeLow: settings.powerActiveLow)
        // The user's choices are added first, so that a default never takes a line that the user has chosen.
        for connection in chosen + suggested { add(connection) }
    }

    /// Several states may share one LED. Any other second use of a line is a conflict.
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
