import PinfixText

extension Program {
    private static let helpWidth: Int = 80
    /// In a table, a longer term gets a line of its own.
    private static let longestInlineTerm: Int = 24

    package var help: String {
        let list = Self.table(visibleCommands.map { ($0.name, $0.summary) })
        let closing = "'\(name) COMMAND --help' describes a command. '\(name) --version' shows the version."
        var lines = ["Usage: \(name) COMMAND [OPTIONS]", ""]
        lines += summary.wrapped(to: Self.helpWidth)
        lines += ["", "Commands:"] + list
        lines += [""] + closing.wrapped(to: Self.helpWidth)
        return lines.joined(separator: "\n")
    }

    package func help(for command: Command) -> String {
        var lines = synopses(of: command).enumerated().map { ($0 == 0 ? "Usage: " : "       ") + $1 }
        lines += ["", command.summary + "."]
        if !command.details.isEmpty { lines += [""] + command.details.wrapped(to: Self.helpWidth) }
        let others = otherOptions(of: command) + otherSettings(of: command) + [.help]
        let lists = [leadingOptions(of: command), others].filter { !$0.isEmpty }
        for (title, options) in zip(["Options:", "More options:"], lists) {
            lines += ["", title] + Self.table(options.map { ($0.synopsis, $0.help) })
        }
        if !command.settings.isEmpty {
            lines += ["", "A flag overrides the setting of the same name. See 'man pinfix.conf'."]
        }
        return lines.joined(separator: "\n")
    }

    func leadingOptions(of command: Command) -> [Option] {
        let listed = command.options + listedSettings(of: command)
        return command.leading.compactMap { name in listed.first { $0.name == name } }
    }

    func otherOptions(of command: Command) -> [Option] {
        command.options.filter { !command.leading.contains($0.name) }
    }

    func otherSettings(of command: Command) -> [Option] {
        listedSettings(of: command).filter { !command.leading.contains($0.name) }
    }

    func synopses(of command: Command) -> [String] {
        command.usage.map { "\(call(of: command)) [OPTIONS] \($0)".trimmed }
    }

    func listedSettings(of command: Command) -> [Option] {
        guard !command.settings.isEmpty else { return [] }
        return settings.filter { $0.name == "config" || command.settings.contains($0.name) }
    }

    /// Lays out terms and their meanings in two columns.
    private static func table(_ rows: [(term: String, meaning: String)]) -> [String] {
        let gap = "  "
        let termWidth = min(rows.map { $0.term.count }.max() ?? 0, longestInlineTerm)
        let indent = gap + String(repeating: " ", count: termWidth) + gap
        var lines: [String] = []
        for row in rows {
            let term = gap + row.term
            var meaning = row.meaning.wrapped(to: helpWidth - indent.count).map { indent + $0 }
            if row.term.count <= termWidth, !meaning.isEmpty {
                meaning[0] = term + meaning[0].dropFirst(term.count)
            } else {
                lines.append(term)
            }
            lines += meaning
        }
        return lines
    }
}

extension String {
    /// Breaks each line at spaces so that it fits `width`. A line that begins with a space stays as it is.
    package func wrapped(to width: Int) -> [String] {
        var lines: [String] = []
        for paragraph in split(separator: "\n" as Character, omittingEmptySubsequences: false) {
            if paragraph.first == " " {
                lines.append(String(paragraph))
                continue
            }
            var line = ""
            for word in paragraph.split(separator: " " as Character) {
                if !line.isEmpty, line.count + 1 + word.count > width {
                    lines.append(line)
                    line = ""
                }
                line += line.isEmpty ? word : " " + word
            }
            lines.append(line)
        }
        return lines
    }
}
