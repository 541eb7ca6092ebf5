import PinfixLinux
import PinfixOptions
import PinfixSettings

extension Command {
    private enum Document: String, CaseIterable {
        case man, bash, zsh, fish, conf
        case confMan = "conf-man"
    }

    static let generate: Command = Command(
        "generate", summary: "Print the man page, a completion script or a commented settings file",
        usage: ["man|conf-man|bash|zsh|fish|conf"], operandCount: 1...1, isHidden: true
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
        }
        return .done
    }
}
