import PinfixLinux

/// One subcommand of a program.
package struct Command: Sendable {
    package typealias Action = @Sendable (Arguments) throws(Failure) -> ExitStatus

    package var name: String
    /// One line with no full stop, for the list of commands.
    package var summary: String
    /// Each way to call it, without the program's and the command's names: "FILE [-o PAGE]".
    package var usage: [String]
    /// Paragraphs for its help. A line that begins with a space is an example, shown as it is.
    package var details: String
    /// The command's own options. If one has the name of a setting, it hides that setting.
    package var options: [Option]
    /// The names of the settings that the command's help lists. The command accepts the other settings too.
    package var settings: [String]
    /// The names of the few options and settings that most people need. Help lists them first, in this order.
    package var leading: [String]
    package var operandCount: ClosedRange<Int>
    /// The words that a shell's completion offers for the first operand.
    package var keywords: [String]
    /// Whether every argument is left unparsed, as an operand. This is for a command that runs another program.
    package var passesArgumentsOn: Bool
    /// Whether the command is left out of help, the man page and completion.
    package var isHidden: Bool
    package var run: Action

    package init(
        _ name: String, summary: String, usage: [String] = [""], details: String = "", options: [Option] = [],
        settings: [String] = [], leading: [String] = [], operandCount: ClosedRange<Int> = 0...0,
        keywords: [String] = [], passesArgumentsOn: Bool = false, isHidden: Bool = false, run: @escaping Action
    ) {
        self.name = name
        self.summary = summary
        self.usage = usage
        self.details = details
        self.options = options
        self.settings = settings
        self.leading = leading
        self.operandCount = operandCount
        self.keywords = keywords
        self.passesArgumentsOn = passesArgumentsOn
        self.isHidden = isHidden
        self.run = run
    }
}
