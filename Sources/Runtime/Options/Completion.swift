/// Completion scripts for shells.
extension Program {
    /// The script matches "POSITION:COMMAND:PREVIOUS WORD:CURRENT WORD" against one pattern for each list of words.
    package var bashCompletion: String {
        let firstWords = visibleCommands.map { $0.name } + ["--help", "--version"]
        var lines = [
            "_\(name)() {",
            "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} words=",
            "    case $COMP_CWORD:${COMP_WORDS[1]}:$before:$word in",
            "    1:*) words='\(firstWords.joined(separator: " "))' ;;",
        ]
        func offer(_ pattern: String, _ words: [String]) {
            if !words.isEmpty { lines.append("    \(pattern)) words='\(words.joined(separator: " "))' ;;") }
        }
        for command in visibleCommands {
            let options = completedOptions(of: command)
            offer("*:\(command.name):*:-*", options.map { "--" + $0.name })
            for option in options { offer("*:\(command.name):--\(option.name):*", option.choices) }
            offer("2:\(command.name):*", command.keywords)
        }
        lines += [
            "    esac", "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")", "}",
            "complete -o default -F _\(name) \(name)",
        ]
        return lines.joined(separator: "\n")
    }

    package var zshCompletion: String {
        let described = visibleCommands.map { quoted("\($0.name):\($0.summary)") }
        var lines = [
            "#compdef \(name)", "local -a subcommands=(\(described.joined(separator: " ")))",
            "if (( CURRENT == 2 )); then _describe command subcommands; return; fi",
            "shift words; (( CURRENT-- ))", "case $words[1] in",
        ]
        for command in visibleCommands {
            var specs = completedOptions(of: command).map { option in
                // zsh puts the help in brackets, so it must hold none itself.
                let help = String(option.help.filter { !"[]\\".contains($0) })
                let values = option.choices.isEmpty ? "_files" : "(\(option.choices.joined(separator: " ")))"
                return "*--\(option.name)[\(help)]" + (option.needsValue ? ":value:\(values)" : "")
            }
            if !command.keywords.isEmpty { specs.append("1:kind:(\(command.keywords.joined(separator: " ")))") }
            specs.append("*:file:_files")
            lines.append("\(command.name)) _arguments \(specs.map(quoted).joined(separator: " ")) ;;")
        }
        return (lines + ["esac"]).joined(separator: "\n")
    }

    package var fishCompletion: String {
        var lines: [String] = []
        for command in visibleCommands {
            lines.append(
                "complete -c \(name) -n __fish_use_subcommand -f -a \(command.name) -d \(quoted(command.summary))")
            let within = "complete -c \(name) -n '__fish_seen_subcommand_from \(command.name)'"
            lines += command.keywords.map { "\(within) -a \($0)" }
            for option in completedOptions(of: command) {
                lines.append("\(within) -l \(option.name)\(fishValue(of: option)) -d \(quoted(option.help))")
            }
        }
        return lines.joined(separator: "\n")
    }

    /// To fish, -r means that a value is required, and -x that it is required and is not a file.
    private func fishValue(of option: Option) -> String {
        switch option.value {
        case .none, .yesOrNo: ""
        case .named: " -r"
        case .oneOf(let words): " -x -a \(quoted(words.joined(separator: " ")))"
        }
    }

    private func completedOptions(of command: Command) -> [Option] {
        command.options + [.help] + listedSettings(of: command)
    }

    /// Puts text in single quotes for a shell.
    private func quoted(_ text: String) -> String {
        let parts = text.split(separator: "'" as Character, omittingEmptySubsequences: false)
        return "'" + parts.joined(separator: "'\\''") + "'"
    }
}

extension Option {
    fileprivate var needsValue: Bool { value != .none && value != .yesOrNo }
    fileprivate var choices: [String] { if case .oneOf(let words) = value { words } else { [] } }
}
