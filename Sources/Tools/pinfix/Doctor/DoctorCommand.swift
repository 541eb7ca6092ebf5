import PinfixLinux
import PinfixOptions
import PinfixRecords

extension Command {
    static let doctor: Command = Command(
        "doctor", summary: "Find out why it does not work, and what to do",
        details: """
            Checks the board, settings, port, rights, baud rate, sentences, satellites, GPIO lines, index and \
            journal, and gives a remedy for each failure. While the service runs, doctor asks it instead of taking \
            its port. Under sudo it names the program that holds a busy port.

            The exit status is 0 if nothing failed, and otherwise that of the first failure.
            """,
        options: [Option("gpio", help: "Also blink the LED, and wait 30 s for a press of the button.")],
        settings: ["device", "baud", "board", "index", "output", "socket", "format", "config"]
    ) { arguments throws(Failure) in
        let examination = try Examination(flags: arguments.settings)
        let isJSON = examination.settings.format == .json
        let prompt: (String) -> Void = { try? Descriptor.standardError.write($0 + "\n") }
        var findings: [Finding] = []
        try examination.run(prompt: arguments.has("gpio") ? prompt : nil) { finding throws(Failure) in
            findings.append(finding)
            let lines =
                isJSON
                ? finding.records(at: KernelClock().wall).map { $0.line(.json) }
                : finding.lines(width: Descriptor.standardOutput.terminalSize?.columns)
            for line in lines { try Console.print(line) }
        }
        let failures = findings.compactMap { $0.failure }
        let warningCount = findings.filter { $0.result == .warning }.count
        var summary = Record(time: KernelClock().wall, event: "summary")
        summary["failures"] = .integer(failures.count)
        summary["warnings"] = .integer(warningCount)
        let verdict = failures.isEmpty ? "Nothing failed." : "Not working. Mend the first FAIL, then run doctor again."
        try Console.print(isJSON ? summary.line(.json) : "\n" + verdict)
        return failures.first ?? .done
    }
}
