import PinfixLinux

/// One subcommand of a program.
package struct Command: Sendable {
    package var name: String
    /// One line with no full stop, for the list of commands.
    package var summary: String
    /// Each way to call it, without the program's and the command's names: "FILE [-o PAGE]".
    package var usage: [String]
    /// Paragraphs for its help. A line that begins with a space is an example, shown as it is.
    package var details: String
    /// Its own options. One hides a setting of the same name.
    package var options: [Option]
    /// The settings that its help lists. It accepts all of them.
    package var settings: [String]
    package var operandCount: ClosedRange<Int>
    /// Words that complete as its first operand.
    package var keywords: [String]
    /// Every argument becomes an operand, for a command that hands them to another program.
    package var passesArgumentsOn: Bool
    package var isHidden: Bool
    package var run: @Sendable (Arguments) throws(Failure) -> ExitStatus

    package init(
        _ name: String, summary: String, usage: [String] = [""], details: String = "", options: [Option] = [],
        settings: [String] = [], operandCount: ClosedRange<Int> = 0...0, keywords: [String] = [],
        passesArgumentsOn: Bool = false, isHidden: Bool = false,
        run: @escaping @Sendable (Arguments) throws(Failure) -> ExitStatus
    ) {
        self.name = name
        self.summary = summary
        self.usage = usage
        self.details = details
        self.options = options
        self.settings = settings
        self.operandCount = operandCount
        self.keywords = keywords
        self.passesArgumentsOn = passesArgumentsOn
        self.isHidden = isHidden
        self.run = run
    }
}
