import Geo
import PinfixText

/// A man page, which is written in roff from top to bottom.
package struct ManPage {
    private var lines: [String]

    package var roff: String { lines.joined(separator: "\n") }

    /// `volume` is the title of the manual's section, such as "User Commands".
    package init(_ name: String, section: Int, volume: String, summary: String) {
        // The requests around .TH turn off hyphenation and justification, which would split flags and paths. groff 1.23
        // obeys the two before it, and older versions obey the two after it.
        lines = [
            ".nr HY 0", ".ds AD l",
            ".TH \(name.uppercased()) \(String(section)) \"\" \"pinfix \(Release.version)\" \"\(volume)\"",
            ".nh", ".ad l",
            ".SH NAME", "\(name) \\- \(Self.escaped(summary))",
        ]
    }

    package mutating func addSection(_ title: String, _ text: String = "") {
        lines.append(".SH \(Self.escaped(title))")
        addText(text)
    }

    package mutating func addSubsection(_ title: String) { lines.append(".SS \(Self.escaped(title))") }

    /// Each line of `text` is a paragraph. Lines that begin with a space are an example, which is shown as it is.
    package mutating func addText(_ text: String) {
        var rest = text.split(separator: "\n" as Character)[...]
        while let line = rest.first {
            let example = rest.prefix { $0.first == " " }
            if example.isEmpty {
                lines += [".PP", Self.escaped(String(line))]
            } else {
                lines += [".IP \"\" 2", ".EX"] + example.map { Self.escaped($0.trimmed) } + [".EE"]
            }
            rest = rest.dropFirst(max(example.count, 1))
        }
    }

    /// Adds a term in bold, with its meaning. Each line of the meaning begins a new line on the page.
    package mutating func addEntry(_ term: String, _ meaning: String) {
        lines += [".TP 7", Self.bold(term)]
        lines += meaning.split(separator: "\n" as Character).map { [Self.escaped(String($0))] }
            .joined(separator: [".br"])
    }

    /// Adds what the command's help says. Of the settings that do not lead the help, it gives only the names.
    package mutating func addCommand(_ command: Command, of program: Program) {
        addSubsection(program.call(of: command))
        lines += program.synopses(of: command).map { [Self.bold($0)] }.joined(separator: [".br"])
        addText(command.summary + ".\n" + command.details)
        for option in program.leadingOptions(of: command) + program.otherOptions(of: command) {
            addEntry(option.synopsis, option.help)
        }
        let flags = program.otherSettings(of: command).map { "--" + $0.name }
        if !flags.isEmpty { addText("It also takes \(flags.joined(separator: ", ")).") }
    }

    private static func bold(_ text: String) -> String { "\\fB\(escaped(text))\\fR" }

    /// Escapes text so that roff shows it as it is.
    private static func escaped(_ text: String) -> String {
        // roff takes a line that begins with a dot for a request. \& is an invisible character to put before the dot.
        var escaped = text.hasPrefix(".") ? "\\&" : ""
        for scalar in text.unicodeScalars {
            switch scalar {
            case "\\": escaped += "\\e"
            case "-": escaped += "\\-"
            case "'": escaped += "\\(aq"
            case "~": escaped += "\\(ti"
            case "°": escaped += "\\(de"
            default: escaped.unicodeScalars.append(scalar)
            }
        }
        return escaped
    }
}
