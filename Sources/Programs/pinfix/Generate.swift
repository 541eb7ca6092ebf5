import PinfixCard
import PinfixLinux
import PinfixOptions
import PinfixSettings

extension Command {
    private enum Document: String, CaseIterable {
        case man, bash, zsh, fish, conf
        case cardConf = "card-conf"
        case cardNote = "card-note"
    }

    static let generate: Command = Command(
        "generate", summary: "Print the man page, a completion script or a commented settings file",
        usage: ["man|bash|zsh|fish|conf|card-conf|card-note"], operandCount: 1...1, isHidden: true
    ) { arguments throws(Failure) in
        let document: Document = try Arguments.choice(arguments.operands[0], for: "What to generate")
        let program: Program = .pinfix
        switch document {
        case .man: try Console.print(program.manPage(closing: [("FILES", files), ("EXIT STATUS", statuses)]))
        case .bash: try Console.print(program.bashCompletion)
        case .zsh: try Console.print(program.zshCompletion)
        case .fish: try Console.print(program.fishCompletion)
        case .conf: try Console.print(Settings.commentedFile)
        case .cardConf: try Console.write(ArraySlice(Settings.cardFile.utf8))
        case .cardNote: try Console.write(ProblemNote(problems: []).bytes(filling: ProblemNote.size)[...])
        }
        return .done
    }

    private static let files: [(term: String, meaning: String)] = [
        (Settings.defaultPath, "The settings, as 'key = value'. A region is [region NAME] with lat, lon and radius."),
        ("/var/lib/pinfix/regions.conf", "The regions that 'pinfix region' has stored. It lies beside the journal."),
        (Settings().output, "The journal: one line for each record."),
        (Settings.defaultIndex, "Address indexes."),
        ("/usr/share/doc/pinfix", "The full manual."),
    ]

    private static let statuses: [(term: String, meaning: String)] = [
        ("0", "Done."), ("1", "No fix."), ("64", "Wrong usage."), ("65", "Bad data."), ("66", "Missing input."),
        ("69", "No receiver, or no service."), ("74", "A file could not be read or written."),
        ("77", "Permission was denied."),
        ("78", "Bad settings."),
    ]
}
