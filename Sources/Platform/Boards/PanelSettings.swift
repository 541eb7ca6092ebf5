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
}

/// The wiring that a board file suggests.
package struct PanelDefaults: Equatable, Sendable {
    package var gpioChip: String?
    package var led: LineSpec = .unused
    package var button: LineSpec = .unused
    /// The names in /sys/class/leds that the activity LED has had, newest first.
    package var activityLEDs: [String] = []

    package init() {}
}
