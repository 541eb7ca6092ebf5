import Geo
import PinfixBoards
import PinfixChecks
import PinfixControl
import PinfixGPIO
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixReceiver
import PinfixSettings
import PinfixSetup
import PinfixText

/// Makes all of doctor's checks in turn, from the board to the feeds for other programs.
package struct Examination {
    package let settings: Settings
    private let settingsProblem: Failure?
    private let flags: [Arguments.Given]
    private let tree: Tree

    /// Throws for a bad flag. A mistake in a settings file becomes a finding instead.
    package init(flags: [Arguments.Given]) throws(Failure) {
        var (settings, problem) = try Settings.load(flags)
        settings.addStoredRegions { mistake in
            let lines = [problem?.message, mistake].compactMap { $0 }
            problem = Failure(.settings, lines.joined(separator: "\n"))
        }
        self.settings = settings
        settingsProblem = problem
        self.flags = flags
        tree = try Tree(root: "/")
    }

    /// Calls `report` with each finding as soon as it is made. The `satellites` check also passes the satellites.
    ///
    /// If `prompt` is given, the LED and the button are tried too, and `prompt` tells the user what to do.
    package func run(prompt: ((String) -> Void)?, report: (Finding, [Satellite]) throws(Failure) -> Void)
        throws(Failure)
    {
        func emit(_ findings: [Finding], satellites: [Satellite] = []) throws(Failure) {
            for finding in findings { try report(finding, finding.check == .satellites ? satellites : []) }
        }
        let (board, boardFinding) = findBoard()
        let service = Service(askingOn: settings.socket, isInstalled: usesInstalledUnit)
        try emit([boardFinding] + settingsFindings + [service.finding] + staleSettings(of: service))

        // With no service, doctor claims the GPIO lines before it listens, because one of them may power the receiver.
        let panel = service.status == nil ? Panel(settings.panel, defaults: board?.panel) : nil
        panel?.setReceiverPower(true)
        defer { panel?.setReceiverPower(false) }
        let receiverCheck = ReceiverCheck(settings: settings, board: board, tree: tree, namedPort: namedPort)
        let receiver = try receiverCheck.run(listener: listener(for: service))
        try emit(receiver.findings, satellites: receiver.satellites)
        try emit(modems(beside: receiver))

        let panelCheck = PanelCheck(wiring: Wiring(settings.panel, defaults: board?.panel.onThisMachine))
        if let panel {
            try emit(panelCheck.ownLines(failures: panel.failures))
            if let prompt { try emit(try panelCheck.exercise(panel, prompt: prompt)) }
        } else {
            let problem = service.status?.gpioProblem
            try emit([panelCheck.servicesLines(problem: problem)])
            if let prompt, problem == nil {
                try emit(try panelCheck.exercise(serviceOn: settings.socket, prompt: prompt))
            }
        }

        let files = FileChecks(settings: settings, service: service)
        try emit(files.requestFailure + files.indexes(at: receiver.fix) + files.journal + files.hooks)

        let sharing = SharingChecks(
            settings: settings, tree: tree, usesInstalledUnit: usesInstalledUnit, serviceFindings: files.serviceFindings
        )
        let status = try sharing.statusOnceFeeding(service.status, hasFix: receiver.hasFix)
        try emit([sharing.chrony(service: status), sharing.gpsd(service: status)].compactMap { $0 })
        if usesInstalledUnit, let page = WebCheck(tree: tree).finding { try emit([page]) }
    }

    private func flag(_ name: String) -> String? { flags.last { $0.name == name }?.value }

    private var settingsPath: String { flag("config") ?? Settings.defaultPath }

    /// Whether the unit is installed, and no flag points doctor at other files than the unit's.
    private var usesInstalledUnit: Bool {
        Unit.service.path(in: tree) != nil
            && ["config", "output", "journal", "index", "socket"].allSatisfy { flag($0) == nil }
    }

    /// The port that `--device` names, with its links followed.
    private var namedPort: String? {
        guard flag("device") != nil, let device = settings.receiver.device else { return nil }
        return Files.resolved(device) ?? device
    }

    /// A running service does the listening, unless `--device` names a port that the service does not use.
    private func listener(for service: Service) -> Listener {
        guard let status = service.status else { return .doctor }
        guard let namedPort else { return .service }
        if let open = status.link?.path {
            return (Files.resolved(open) ?? open) == namedPort ? .service : .doctor
        }
        // The service has no port open. `ReceiverCheck` falls back on doctor if the service turns out to use another.
        return flag("socket") != nil || status.waiting != nil ? .service : .doctor
    }

    /// Modems are mentioned only if no receiver was heard, and the settings name no other source or start command.
    private func modems(beside receiver: ReceiverCheck.Outcome) -> [Finding] {
        let wanted = settings.receiver
        guard !receiver.isHeard, wanted.startCommands.isEmpty, wanted.replay == nil, wanted.network == nil else {
            return []
        }
        return Modem.all().map { $0.finding(settingsPath: settingsPath) }
    }

    private func findBoard() -> (Board?, Finding) {
        do throws(Failure) {
            if let board = try Board.find(settings.board) {
                let doubt = board.isVerified ? "" : " Its board file is unverified."
                return (board, Finding(.board, .passed, "\(board.title).\(doubt)"))
            }
        } catch {
            // The other checks go on with the board that is detected.
            return (try? Board.find("auto"), Finding(.board, error))
        }
        guard settings.board.trimmed.asciiLowercased == "auto", let machine = BoardCatalogue().machine.first else {
            return (nil, Finding(.board, .passed, "None, so there is no header UART, and no LED or button by default."))
        }
        let remedy = "A USB receiver needs no board file. To use the header's pins, add one to /etc/pinfix/boards."
        return (nil, Finding(.board, .warning, "No board file describes \(machine.cited).", remedy: remedy))
    }

    private var settingsFindings: [Finding] {
        if let settingsProblem {
            // The failure has one line for each mistake.
            return settingsProblem.message.split(separator: "\n" as Character).map {
                Finding(.settings, .failed(.settings), String($0))
            }
        }
        var files = [settingsPath].filter(Files.exists)
        if settingsPath == Settings.defaultPath { files += SettingsFiles.bootFiles() }
        let usualFiles = settingsPath == Settings.defaultPath ? files : []
        let leaks = usualFiles.filter(PrivateFile.showsPosition).map { path in
            Finding(
                .settings, .warning, "Every user can read where the regions in \(path) are.",
                remedy: "Move them to regions.conf beside the journal, or give the file group dialout and mode 640.")
        }
        if let path = settings.regionsFile?.path, Files.exists(path) { files.append(path) }
        guard !files.isEmpty else { return [Finding(.settings, .passed, "The defaults: there is no \(settingsPath).")] }
        return [Finding(.settings, .passed, files.joined(separator: ", then ") + ".")] + leaks
    }

    /// Warns if the service read a mistake that the settings files no longer have.
    private func staleSettings(of service: Service) -> [Finding] {
        guard settingsProblem == nil, let problem = service.status?.problem, problem.code == .settings else {
            return []
        }
        let finding = Finding(
            .service, .warning, "The service read bad settings: \(problem.message)",
            remedy: "If you have corrected them, have the service read them again.", run: [Service.reloadCommand])
        return [finding]
    }
}
