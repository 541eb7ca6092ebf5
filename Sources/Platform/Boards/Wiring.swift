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
        let leds: [(setting: String, line: LineSpec?, state: Connection.States)] = [
            ("led-searching", settings.ledSearching, .searching), ("led-done", settings.ledDone, .done),
            ("led-error", settings.ledError, .error),
        ]
        var wishes = leds.map {
            Wish(
                role: .led(shows: $0.state), chosen: $0.line ?? settings.led, fallback: defaults?.led,
                activeLow: settings.ledActiveLow, setting: $0.line == nil ? "led" : $0.setting)
        }
        wishes.append(
            Wish(
                role: .button, chosen: settings.button, fallback: defaults?.button, activeLow: settings.buttonActiveLow,
                setting: "button"))
        wishes.append(
            Wish(role: .power, chosen: settings.powerLine, activeLow: settings.powerActiveLow, setting: "power-line"))

        // What the user chose goes first, so that a default never takes its line.
        for wish in wishes.filter({ $0.chosen != nil }) + wishes.filter({ $0.chosen == nil }) {
            var line = wish.chosen ?? wish.fallback ?? .unused
            if case .line(nil, let offset) = line {
                line = .line(chip: settings.gpioChip ?? defaults?.gpioChip, offset: offset)
            }
            if line == .unused { continue }
            add(Connection(role: wish.role, line: line, activeLow: wish.activeLow, setting: wish.setting))
        }
    }

    private struct Wish {
        var role: Connection.Role
        var chosen: LineSpec?
        var fallback: LineSpec?
        var activeLow: Bool
        var setting: String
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
