import PinfixText

extension Program {
    package var help: String {
        let list = Self.table(visibleCommands.map { ($0.name, $0.summary) })
        let closing = "'\(name) COMMAND --help' describes a command. '\(name) --version' shows the version."
        var lines = ["Usage: \(name) COMMAND [OPTIONS]", ""]
        lines += summary.wrapped(to: 80)
        lines += ["", "Commands:"] + list
        lines += [""] + closing.wrapped(to: 80)
        return lines.joined(separator: "\n")
    }

    package func help(for command: Command) -> String {
        var lines = synopses(of: command).enumerated().map { ($0 == 0 ? "Usage: " : "       ") + $1 }
        lines += ["", command.summary + "."]
        if !command.details.isEmpty { lines += [""] + command.details.wrapped(to: 80) }
        lines += ["", "Options:"] + Self.table((command.options + [.help]).map { ($0.synopsis, $0.help) })
        let listed = listedSettings(of: command)
        if !listed.isEmpty {
            lines += ["", "Settings (each is also a key of the settings file; the flag wins):"]
            lines += Self.table(listed.map { ($0.synopsis, $0.help) })
        }
        return lines.joined(separator: "\n")
    }

    func synopses(of command: Command) -> [String] {
        command.usage.map { "\(name) \(command.name) [OPTIONS] \($0)".trimmed }
    }

    func listedSettings(of command: Command) -> [Option] {
        guard !command.settings.isEmpty else { return [] }
        return settings.filter { $0.name == "config" || command.settings.contains($0.name) }
    }

    private static func table(_ rows: [(term: String, meaning: String)]) -> [String] {
        let width = min(rows.map { $0.term.count }.max() ?? 0, 24) + 4
        return rows.flatMap { row -> [String] in
            let term = "  " + row.term
            var lines = row.meaning.wrapped(to: 80 - width).map { String(repeating: " ", count: width) + $0 }
            guard term.count + 2 <= width, let first = lines.first else { return [term] + lines }
            lines[0] = term + first.dropFirst(term.count)
            return lines
        }
    }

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

extension String {
    /// Breaks each line at spaces so that it fits `width`. A line that begins with a space stays as it is.
    package func wrapped(to width: Int) -> [String] {
        split(separator: "\n" as Character, omittingEmptySubsequences: false).flatMap { paragraph -> [String] in
            if paragraph.isEmpty || paragraph.first == " " { return [String(paragraph)] }
            return paragraph.split(separator: " " as Character).reduce(into: []) { lines, word in
                if let last = lines.last, last.count + 1 + word.count <= width {
                    lines[lines.count - 1] += " " + word
                } else {
                    lines.append(String(word))
                }
            }
        }
    }
}
