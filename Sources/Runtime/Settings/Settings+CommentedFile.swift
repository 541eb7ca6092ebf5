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
            for setting in group.settings { lines += setting.commentedLines() }
        }
        return (lines + commentedRegion).joined(separator: "\n")
    }

    static let commentedRegion: [String] = [
        "", "### Regions", "", "#[region home]", "#lat = 47.1393", "#lon = 9.5225", "#radius = 100",
    ]
}

extension Setting {
    /// A blank line, the help as comments, and the key with its default. The card's file has its own of some of these.
    func commentedLines(help: String? = nil, example: String? = nil) -> [String] {
        let comments = (help ?? helpWithValues).wrapped(to: 78).map { "# " + $0 }
        return [""] + comments + ["#\(name) = \(example ?? defaultText ?? "")".trimmed]
    }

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
