import PinfixCard
import PinfixLinux
import PinfixOptions
import PinfixSettings

extension Command {
    private enum Document: String, CaseIterable {
        case man, bash, zsh, fish, conf
        case confMan = "conf-man"
        case cardConf = "card-conf"
        case cardNote = "card-note"
    }

    static let generate: Command = Command(
        "generate", summary: "Print the man page, a completion script or a commented settings file",
        usage: [Document.allCases.map { $0.rawValue }.joined(separator: "|")], operandCount: 1...1, isHidden: true
    ) { arguments throws(Failure) in
        let document: Document = try Arguments.choice(arguments.operands[0], for: "What to generate")
        let program: Program = .pinfix
        switch document {
        case .man: try Console.print(ManPage.pinfix.roff)
        case .confMan: try Console.print(Settings.manPage.roff)
        case .bash: try Console.print(program.bashCompletion)
        case .zsh: try Console.print(program.zshCompletion)
        case .fish: try Console.print(program.fishCompletion)
        case .conf: try Console.print(Settings.commentedFile)
        case .cardConf: try Console.write(ArraySlice(Settings.cardFile.utf8))
        case .cardNote: try Console.write(ProblemNote(problems: []).bytes(filling: ProblemNote.size)[...])
        }
        return .done
    }
}
