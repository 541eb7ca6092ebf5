/// Completion scripts for shells.
extension Program {
    package var bashCompletion: String {
        var lines = [
            "_\(name)() {",
            "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} words=",
            "    case $COMP_CWORD:${COMP_WORDS[1]}:$before:$word in",
            "    1:*) words='\((visibleCommands.map { $0.name } + ["--help", "--version"]).joined(separator: " "))' ;;",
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
                let help = String(option.help.filter { !"[]\\".contains($0) })
                let values = option.choices.isEmpty ? "_files" : "(\(option.choices.joined(separator: " ")))"
                return "*--\(option.name)[\(help)]" + (option.needsValue ? ":value:\(values)" : "")
            }
            if !command.keywords.isEmpty { specs.append("1:kind:(\(command.keywords.joined(separator: " ")))") }
            lines.append(
                "\(command.name)) _arguments \((specs + ["*:file:_files"]).map(quoted).joined(separator: " ")) ;;")
        }
        return (lines + ["esac"]).joined(separator: "\n")
    }

    package var fishCompletion: String {
        visibleCommands.flatMap { command -> [String] in
            let within = "complete -c \(name) -n '__fish_seen_subcommand_from \(command.name)'"
            let itself = "complete -c \(name) -n __fish_use_subcommand -f -a \(command.name)"
            return ["\(itself) -d \(quoted(command.summary))"] + command.keywords.map { "\(within) -a \($0)" }
                + completedOptions(of: command).map { option in
                    let choices = " -x -a \(quoted(option.choices.joined(separator: " ")))"
                    let value = !option.choices.isEmpty ? choices : option.needsValue ? " -r" : ""
                    return "\(within) -l \(option.name)\(value) -d \(quoted(option.help))"
                }
        }.joined(separator: "\n")
    }

    private func completedOptions(of command: Command) -> [Option] {
        command.options + [.help] + listedSettings(of: command)
    }

    private func quoted(_ text: String) -> String {
        "'" + text.split(separator: "'" as Character, omittingEmptySubsequences: false).joined(separator: "'\\''") + "'"
    }
}

extension Option {
    fileprivate var needsValue: Bool { value != .none && value != .yesOrNo }
    fileprivate var choices: [String] { if case .oneOf(let words) = value { words } else { [] } }
}
