import Glibc
import PinfixLinux
import PinfixText

/// A program of subcommands that share a table of settings.
package struct Program: Sendable {
    package static let version: String = "1.1.0"

    /// As the user types it: "pinfix" or "pinfix index".
    package var name: String
    package var summary: String
    package var commands: [Command]
    package var settings: [Option]

    package init(_ name: String, summary: String, commands: [Command], settings: [Option] = []) {
        self.name = name
        self.summary = summary
        self.commands = commands
        self.settings = settings
    }

    var visibleCommands: [Command] { commands.filter { !$0.isHidden } }

    /// Runs the command that the process's arguments name, and exits with its status.
    package func main() -> Never {
        Signals.ignoreFailedWrites()
        Console.reserveClosedStreams()
        do throws(Failure) { exit(try run(Array(CommandLine.arguments.dropFirst())).rawValue) } catch {
            if !error.message.isEmpty { Console.warn(error.message) }
            exit(error.status.rawValue)
        }
    }

    package func run(_ words: [String]) throws(Failure) -> ExitStatus {
        guard let first = words.first else { throw Failure(.usage, "Name a command.\n\n\(help)") }
        switch first {
        case "help" where words.count > 1: return try run([words[1], "--help"])
        case "help", "--help", "-h": return try show(help)
        case "--version", "-V": return try show("pinfix \(Self.version)")
        default: break
        }
        // Settings may come before the command's name too: pinfix --config FILE status.
        let position = first.hasPrefix("-") ? words.firstIndex { command(named: $0) != nil } : 0
        guard let position, let command = command(named: words[position]) else {
            let hint = first.suggestion(among: visibleCommands.map { $0.name })
            throw Failure(.usage, "There is no command \(first.cited).\(hint) See '\(name) --help'.")
        }
        do throws(Failure) {
            return try run(command, with: Array(words[..<position] + words[(position + 1)...]))
        } catch {
            guard error.status == .usage else { throw error }
            throw Failure(.usage, "\(error.message) See '\(name) \(command.name) --help'.")
        }
    }

    private func command(named word: String) -> Command? { commands.first { $0.name == word } }

    private func run(_ command: Command, with words: [String]) throws(Failure) -> ExitStatus {
        if command.passesArgumentsOn { return try command.run(Arguments(operands: words)) }
        let arguments = try Arguments(words, options: command.options + [.help, .version], settings: settings)
        if arguments.has("help") { return try show(help(for: command)) }
        if arguments.has("version") { return try run(["--version"]) }
        if arguments.operands.count > command.operandCount.upperBound {
            throw Failure(.usage, "\(arguments.operands[command.operandCount.upperBound].cited) is not expected here.")
        }
        if arguments.operands.count < command.operandCount.lowerBound {
            throw Failure(.usage, "Something is missing.", remedy: "Usage: \(synopses(of: command).alternatives).")
        }
        return try command.run(arguments)
    }

    private func show(_ text: String) throws(Failure) -> ExitStatus {
        try Console.print(text)
        return .done
    }
}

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
