import PinfixBoards
import PinfixControl
import PinfixGPIO
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixReceiver
import PinfixRecords
import PinfixSettings
import PinfixSetup
import PinfixText

extension Command {
    static let doctor: Command = Command(
        "doctor", summary: "Find out why it does not work, and what to do",
        details: """
            Checks the board, settings, port, rights, baud rate, sentences, satellites, GPIO lines, index and \
            journal, each hook, and any feed to chrony or gpsd's programs. It gives a remedy for each failure. While the service runs, doctor asks it instead of taking \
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

/// `pinfix doctor`: every check in turn, from the board to the journal.
struct Examination {
    let settings: Settings
    private let settingsProblem: Failure?
    private let flags: [Arguments.Given]

    /// Only a bad flag throws. A bad file is a finding.
    init(flags: [Arguments.Given]) throws(Failure) {
        (settings, settingsProblem) = try Settings.load(flags)
        self.flags = flags
    }

    /// Reports each finding as soon as it is made. `prompt` is given if someone is there to press the button.
    func run(prompt: ((String) -> Void)?, report: (Finding) throws(Failure) -> Void) throws(Failure) {
        let tree = try Tree(root: "/")
        let (board, boardFinding) = findBoard()
        let (service, serviceFindings) = askService()
        for finding in [boardFinding] + settingsFindings + serviceFindings { try report(finding) }

        // With no service the lines are claimed first, because one of them may power the receiver.
        let panel = service == nil ? Panel(settings.panel, defaults: board?.panel) : nil
        panel?.setReceiverPower(true)
        defer { panel?.setReceiverPower(false) }
        let survey = PortSurvey(
            device: settings.receiver.device, board: board, boot: try? BootFiles(in: tree, board: board))
        let receiver = try ReceiverCheck(
            settings: settings, board: board, survey: survey, asksService: service.map(mayHaveReceiver) ?? false,
            namedPort: namedPort, stream: StreamCheck(Source(settings.receiver, in: tree), in: tree),
            isForUnit: isForUnit
        ).run()
        for finding in receiver.findings + modems(beside: receiver.findings) { try report(finding) }

        let check = PanelCheck(wiring: Wiring(settings.panel, defaults: board?.panel))
        let problems = panel?.problems ?? service?.gpioProblem.map { [$0] } ?? []
        for finding in check.lines(problems: problems, areServices: service != nil) { try report(finding) }
        if let prompt, let panel {
            for finding in try check.exercise(panel, prompt: prompt) { try report(finding) }
            panel.show(.idle, at: KernelClock().now)
        } else if let prompt, problems.isEmpty {
            for finding in try check.exercise(serviceOn: settings.socket, prompt: prompt) { try report(finding) }
        }

        let storage = StorageChecks(settings: settings, tree: tree, isForUnit: isForUnit)
        for finding in storage.indexes(at: receiver.fix) + storage.journal(service: service) { try report(finding) }
        for finding in HookCheck(tree: tree, isForUnit: isForUnit).findings(for: settings) { try report(finding) }

        let sharing = SharingChecks(settings: settings, tree: tree, isForUnit: isForUnit)
        let hasFix = receiver.findings.contains { $0.check == .satellites && $0.result == .passed }
        let latest = try sharing.settled(service, hasFix: hasFix || receiver.fix != nil)
        for finding in sharing.chrony(service: latest) + sharing.gpsd(service: latest) { try report(finding) }
    }

    /// A modem is worth naming only while there is no receiver, and nobody has tried to start it.
    private func modems(beside findings: [Finding]) -> [Finding] {
        let isHeard = findings.contains { $0.check == .satellites && $0.result != .skipped }
        let receiver = settings.receiver
        guard !isHeard, receiver.startCommands.isEmpty, receiver.replay == nil, receiver.network == nil else {
            return []
        }
        return Modem.all().map { $0.finding(settingsPath: flag("config") ?? Settings.defaultPath) }
    }

    private func flag(_ name: String) -> String? { flags.last { $0.name == name }?.value }

    /// Whether the settings under examination are those that the installed unit runs with.
    private var isForUnit: Bool {
        (try? Tree(root: "/")).flatMap(Unit.service.path) != nil
            && ["config", "output", "index", "socket"].allSatisfy { flag($0) == nil }
    }

    private var namedPort: String? {
        flag("device") == nil ? nil : settings.receiver.device.map { Files.resolved($0) ?? $0 }
    }

    /// `--device` may name a port that the service has nothing to do with.
    private func mayHaveReceiver(service: Status) -> Bool {
        guard let namedPort else { return true }
        if let own = service.link?.path { return (Files.resolved(own) ?? own) == namedPort }
        return flag("socket") != nil || service.waiting != nil
    }

    private func findBoard() -> (Board?, Finding) {
        do throws(Failure) {
            if let board = try Board.find(settings.board) {
                let doubt = board.isVerified ? "" : " Its board file is unverified."
                return (board, Finding(.board, .passed, "\(board.title).\(doubt)"))
            }
        } catch {
            return (try? Board.find("auto"), Finding(.board, error))
        }
        guard settings.board.trimmed.asciiLowercased == "auto", let machine = BoardCatalogue().machine.first else {
            return (nil, Finding(.board, .passed, "None, so there is no header UART, and no LED or button by default."))
        }
        let remedy = "A USB receiver works as it is. For the header's pins, add a file to /etc/pinfix/boards."
        return (nil, Finding(.board, .warning, "No board file describes \(machine.cited).", remedy: remedy))
    }

    private var settingsFindings: [Finding] {
        if let settingsProblem {
            return settingsProblem.message.split(separator: "\n" as Character).map {
                Finding(.settings, Failure(.settings, String($0)))
            }
        }
        let path = flag("config") ?? Settings.defaultPath
        let boot = path == Settings.defaultPath ? SettingsFiles.bootFiles() : []
        let files = ([path].filter(Files.exists) + boot).joined(separator: ", then ")
        return [Finding(.settings, .passed, files.isEmpty ? "The defaults: there is no \(path)." : files + ".")]
    }

    private func askService() -> (Status?, [Finding]) {
        do throws(Failure) {
            let status = try ControlClient.ask(.status, socket: settings.socket)
            var findings = [Finding(.service, .passed, "Running, in the state '\(status.state.rawValue)'.")]
            if let problem = status.problem, problem.code == .settings, settingsProblem == nil {
                findings.append(
                    Finding(
                        .service, .warning, "It read bad settings: \(problem.message)",
                        remedy: "If they are mended now, have it read them again.",
                        run: ["sudo systemctl reload pinfix"]))
            }
            return (status, findings)
        } catch {
            guard error.status == .unavailable else { return (nil, [Finding(.service, error)]) }
            guard isForUnit else { return (nil, [Finding(.service, .skipped, "Not running.")]) }
            let start = ["sudo systemctl enable --now pinfix"]
            return (nil, [Finding(.service, .warning, "Installed, but not running.", remedy: "Start it.", run: start)])
        }
    }
}
