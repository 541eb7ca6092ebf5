import PinfixOptions

/// One row of the table that drives the flags, the settings file, help, the man page and completion.
struct Setting: Sendable {
    let name: String
    let value: Option.Value
    /// As it would be written in the file, or nil if the setting is unset by default.
    let standard: String?
    let help: String
    /// It throws only `Failure`, which Swift cannot infer for a closure.
    let apply: @Sendable (inout Settings, SettingValue) throws -> Void

    init(
        _ name: String, _ value: Option.Value, _ standard: String?, _ help: String,
        apply: @escaping @Sendable (inout Settings, SettingValue) throws -> Void
    ) {
        self.name = name
        self.value = value
        self.standard = standard
        self.help = help
        self.apply = apply
    }

    var option: Option { Option(name, value, help: help + (standard.map { " Default: \($0)." } ?? "")) }
}
