import Geo
import Glibc
import PinfixLinux
import PinfixText

/// A program of subcommands that share a table of settings.
package struct Program: Sendable {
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

    /// A program that does one thing, and so takes no command's name.
    package init(only command: Command, settings: [Option]) {
        self.init(command.name, summary: command.summary, commands: [command], settings: settings)
    }

    package var visibleCommands: [Command] { commands.filter { !$0.isHidden } }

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
        if let only = command(named: name) { return try runGivingHelpHint(only, with: words) }
        guard let first = words.first else { throw Failure(.usage, "Name a command.\n\n\(help)") }
        switch first {
        case "help" where words.count > 1: return try run([words[1], "--help"])
        case "help", "--help", "-h": return try show(help)
        case "--version", "-V": return try showVersion()
        default: break
        }
        // Settings may come before the command's name too: pinfix --config FILE status.
        let position = first.hasPrefix("-") ? words.firstIndex { command(named: $0) != nil } : 0
        guard let position, let command = command(named: words[position]) else {
            let remedies = [first.didYouMean(visibleCommands.map { $0.name }), "See '\(name) --help'."]
            throw Failure(.usage, "There is no command \(first.cited).", remedy: remedies.sentences)
        }
        return try runGivingHelpHint(command, with: Array(words[..<position] + words[(position + 1)...]))
    }

    /// What a user types to run the command.
    func call(of command: Command) -> String { command.name == name ? name : "\(name) \(command.name)" }

    private func runGivingHelpHint(_ command: Command, with words: [String]) throws(Failure) -> ExitStatus {
        do throws(Failure) { return try run(command, with: words) } catch {
            guard error.status == .usage else { throw error }
            let remedies = [error.remedy, "See '\(call(of: command)) --help'."]
            throw Failure(.usage, error.cause, remedy: remedies.sentences)
        }
    }

    private func command(named word: String) -> Command? { commands.first { $0.name == word } }

    private func run(_ command: Command, with words: [String]) throws(Failure) -> ExitStatus {
        if command.passesArgumentsOn { return try command.run(Arguments(operands: words)) }
        let arguments = try Arguments(words, options: command.options + [.help, .version], settings: settings)
        if arguments.has("help") { return try show(help(for: command)) }
        if arguments.has("version") { return try showVersion() }
        if arguments.operands.count > command.operandCount.upperBound {
            throw Failure(.usage, "\(arguments.operands[command.operandCount.upperBound].cited) is not expected here.")
        }
        if arguments.operands.count < command.operandCount.lowerBound {
            throw Failure(
                .usage, "The command needs more arguments.", remedy: "Usage: \(synopses(of: command).alternatives).")
        }
        return try command.run(arguments)
    }

    private func showVersion() throws(Failure) -> ExitStatus { try show("pinfix \(Release.version)") }

    private func show(_ text: String) throws(Failure) -> ExitStatus {
        try Console.print(text)
        return .done
    }
}
