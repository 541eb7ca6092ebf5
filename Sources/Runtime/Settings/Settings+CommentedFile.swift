import PinfixOptions
import PinfixText

extension Settings {
    /// A settings file in which every key is explained and commented out.
    package static var commentedFile: String {
        var lines = [
            "# Settings for pinfix. To change one, remove the # before it and edit the value. Then run:",
            "#   sudo systemctl reload pinfix",
        ]
        for group in Setting.groups {
            lines += ["", "### \(group.title)"]
            for setting in group.settings {
                lines.append("")
                lines += setting.helpWithValues.wrapped(to: 78).map { "# " + $0 }
                lines.append("#\(setting.name) = \(setting.defaultText ?? "")".trimmed)
            }
        }
        lines += ["", "### Regions", "", "#[region home]", "#lat = 47.1393", "#lon = 9.5225", "#radius = 100"]
        return lines.joined(separator: "\n")
    }
}

extension Setting {
    /// The help, followed by the choices or the unit. A flag's help shows those beside the flag's name instead.
    fileprivate var helpWithValues: String {
        switch value {
        case .oneOf(let choices): "\(help) One of \(choices.alternatives)."
        case .named(let unit) where ["METRES", "SECONDS", "DEGREES"].contains(unit):
            "\(help) In \(unit.asciiLowercased)."
        case .named, .yesOrNo, .none: help
        }
    }
}
