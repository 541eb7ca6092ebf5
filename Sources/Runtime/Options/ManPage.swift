import Geo
import PinfixText

extension Program {
    /// The man page, in roff. `closing` holds the sections that follow those on the commands and the settings.
    package func manPage(closing: [(title: String, rows: [(term: String, meaning: String)])]) -> String {
        var lines = [
            ".TH \(name.uppercased()) 1 \"\" \"\(name) \(Release.version)\" \"User Commands\"",
            ".SH NAME", "\(name) \\- \(roff(summary))",
            ".SH SYNOPSIS", ".B \(name)", "COMMAND [OPTIONS]",
            ".SH COMMANDS",
        ]
        lines += visibleCommands.flatMap(section)
        lines += [
            ".SH SETTINGS",
            "Each setting is both a flag of any command and a key of the settings file. A flag overrides the file.",
        ]
        lines += settings.flatMap { entry($0.synopsis, $0.help) }
        for section in closing { lines += [".SH \(section.title)"] + section.rows.flatMap { entry($0, $1) } }
        return lines.joined(separator: "\n")
    }

    private func section(for command: Command) -> [String] {
        var lines = [".SS \(command.name)"]
        lines += synopses(of: command).map { ["\\fB\(roff($0))\\fR"] }.joined(separator: [".br"])
        lines += [".PP", roff(command.summary + ".")]
        for line in command.details.split(separator: "\n" as Character) {
            let isExample = line.first == " "
            lines += isExample ? [".IP", ".EX", roff(line.trimmed), ".EE"] : [".PP", roff(String(line))]
        }
        return lines + command.options.flatMap { entry($0.synopsis, $0.help) }
    }

    private func entry(_ term: String, _ meaning: String) -> [String] {
        [".TP", "\\fB\(roff(term))\\fR", roff(meaning)]
    }

    /// Escapes text so that roff shows it as it is.
    private func roff(_ text: String) -> String {
        // roff takes a line that begins with a dot for a request. \& is an invisible character to put before the dot.
        var escaped = text.hasPrefix(".") ? "\\&" : ""
        for scalar in text.unicodeScalars {
            switch scalar {
            case "\\": escaped += "\\e"
            case "-": escaped += "\\-"
            case "'": escaped += "\\(aq"
            default: escaped.unicodeScalars.append(scalar)
            }
        }
        return escaped
    }
}
