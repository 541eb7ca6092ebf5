import PinfixOptions

/// One setting. The same description drives its flag, its key in the settings file, help, the man page and completion.
struct Setting: Sendable {
    /// Reads a value and stores it. It throws only `Failure`, but Swift cannot infer that for a closure.
    typealias Store = @Sendable (inout Settings, SettingValue) throws -> Void

    let name: String
    let value: Option.Value
    /// The default as it would be written in the file, or nil if the setting is unset by default.
    let defaultText: String?
    let help: String
    let store: Store

    init(
        _ name: String, _ value: Option.Value, default defaultValue: (any WrittenValue)? = nil, help: String,
        store: @escaping Store
    ) {
        self.name = name
        self.value = value
        defaultText = defaultValue?.written
        self.help = help
        self.store = store
    }

    /// The settings that work on every install. Each is a flag too.
    static let all: [Setting] = groups.flatMap { $0.settings }

    static func named(_ name: String) -> Setting? {
        all.first { $0.name == name } ?? card.first { $0.name == name }
    }

    var option: Option {
        guard let defaultText else { return Option(name, value, help: help) }
        return Option(name, value, help: "\(help) Default: \(defaultText).")
    }
}
