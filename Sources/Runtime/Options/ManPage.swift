import PinfixText

extension Program {
    /// The manual in roff. `closing` adds sections of terms and their meanings.
    package func manPage(closing: [(title: String, rows: [(term: String, meaning: String)])]) -> String {
        var lines = [
            ".TH \(name.uppercased()) 1 \"\" \"\(name) \(Self.version)\" \"User Commands\"",
            ".SH NAME", "\(name) \\- \(roff(summary))",
            ".SH SYNOPSIS", ".B \(name)", "COMMAND [OPTIONS]",
            ".SH COMMANDS",
        ]
        for command in visibleCommands {
            lines.append(".SS \(command.name)")
            lines += synopses(of: command).flatMap { ["\\fB\(roff($0))\\fR", ".br"] }.dropLast()
            lines += [".PP", roff(command.summary + ".")]
            for line in command.details.split(separator: "\n" as Character) {
                lines += line.first == " " ? [".IP", ".EX", roff(line.trimmed), ".EE"] : [".PP", roff(String(line))]
            }
            lines += command.options.flatMap { entry($0.synopsis, $0.help) }
        }
        lines += [".SH SETTINGS", "Each is a flag of any command and a key of the settings file. The flag wins."]
        lines += settings.flatMap { entry($0.synopsis, $0.help) }
        for section in closing { lines += [".SH \(section.title)"] + section.rows.flatMap { entry($0, $1) } }
        return lines.joined(separator: "\n")
    }

    private func entry(_ term: String, _ meaning: String) -> [String] {
        [".TP", "\\fB\(roff(term))\\fR", roff(meaning)]
    }

    private func roff(_ text: String) -> String {
        text.unicodeScalars.reduce(into: text.hasPrefix(".") ? "\\&" : "") { escaped, scalar in
            switch scalar {
            case "\\": escaped += "\\e"
            case "-": escaped += "\\-"
            case "'": escaped += "\\(aq"
            default: escaped.unicodeScalars.append(scalar)
            }
        }
    }
}
