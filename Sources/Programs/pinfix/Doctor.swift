import PinfixDoctor
import PinfixLinux
import PinfixOptions
import PinfixSettings

extension Command {
    static let doctor: Command = Command(
        "doctor", summary: "Find out why pinfix does not work, and what to do",
        details: """
            Checks the board, the settings, the receiver's port and data, the satellites, the GPIO lines, the \
            indexes, the journal, each hook, and any feed to chrony or to gpsd's programs. It gives a remedy for \
            each failure.

            While the service runs, doctor leaves the port to it, and has it check its own files and hooks. With \
            sudo, doctor can name the program that holds a busy port.

            The exit status is 0 if nothing failed, and otherwise that of the first failure.

              sudo pinfix doctor
            """,
        options: [Option("gpio", help: "Also blink the LED, and wait 30 s for a press of the button.")],
        settings: ["device", "baud", "board", "index", "journal", "socket", "format", "config"],
        leading: ["gpio", "device"]
    ) { arguments throws(Failure) in
        let examination = try Examination(flags: arguments.settings)
        var report = DoctorReport(
            format: examination.settings.format, width: Descriptor.standardOutput.terminalSize?.columns)
        let prompt: (String) -> Void = { try? Descriptor.standardError.write($0 + "\n") }
        try examination.run(prompt: arguments.has("gpio") ? prompt : nil) { finding, satellites throws(Failure) in
            try Console.print(report.add(finding, satellites: satellites, at: KernelClock().wall))
        }
        try Console.print(report.summary(at: KernelClock().wall))
        return report.exitStatus
    }
}
