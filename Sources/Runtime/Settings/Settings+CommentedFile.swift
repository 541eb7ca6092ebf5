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
        return (lines + regionAdvice).joined(separator: "\n")
    }

    /// Every user can read the installed file, so it offers no place to type where home is.
    private static let regionAdvice: [String] = [
        "", "### Regions", "", "# Other users can read this file. This command keeps a region private:",
        "#   pinfix region add home --here --radius 100",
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
