import PinfixExport
import PinfixLinux
import PinfixOptions
import PinfixSettings

extension ManPage {
    /// pinfix(1).
    static var pinfix: ManPage {
        var page = ManPage(
            "pinfix", section: 1, volume: "User Commands",
            summary: "find where this board is, in words, from a GPS receiver")
        page.addSection("SYNOPSIS", "pinfix COMMAND [OPTIONS]")
        page.addSection("DESCRIPTION", introduction)
        page.addSection("OPTIONS", optionsIntroduction)
        for option in [Settings.configOption, Settings.journalOption] { page.addEntry(option.synopsis, option.help) }
        page.addEntry("-h, --help", "Describe the command and its options.")
        page.addEntry("--version", "Show the version.")
        page.addSection("COMMANDS")
        page.addCommands()
        page.addSection("SIGNALS")
        for (name, meaning) in signals { page.addEntry(name, meaning) }
        page.addSection("FILES")
        for (path, meaning) in files { page.addEntry(path, meaning) }
        page.addSection("EXIT STATUS")
        for status in (0...255).compactMap(ExitStatus.init(rawValue:)) {
            page.addEntry(String(status.rawValue), status.meaning)
        }
        page.addSection("SEE ALSO", "pinfix.conf(5), and the manual in /usr/share/doc/pinfix.")
        return page
    }

    private mutating func addCommands() {
        // The commands of the two other programs are only described here, so their action is never called.
        let unused: Command.Action = { _ throws(Failure) in .done }
        let index = Program(
            "pinfix index", summary: Command.index.summary,
            commands: [.indexBuild(run: unused), .indexInfo(run: unused)], settings: Settings.options)
        let web = Command.web(leafletFolder: Leaflet.defaultFolder, run: unused)
        for command in Program.pinfix.visibleCommands {
            if command.name == Command.index.name {
                for subcommand in index.commands { addCommand(subcommand, of: index) }
            } else {
                addCommand(command, of: .pinfix)
            }
        }
        addCommand(web, of: Program(only: web, settings: Settings.options))
    }

    private static let introduction: String = """
        pinfix reads a GPS receiver, waits for a fix that it can trust, and names the address without a network. On a \
        board, systemd runs it as a service, which appends a record of each event to the journal, fixes.log. The \
        other commands talk to the service, read the journal, or work by themselves.

        An extract is a file of OpenStreetMap's data. 'pinfix index build' turns it into an index, in which addresses \
        are looked up. A map page is the HTML file that 'pinfix map' writes. The live page is what pinfix-web serves.

        'pinfix index' needs the package pinfix-index, and the live page needs the package pinfix-web.
        """

    private static let optionsIntroduction: String = """
        Every setting in pinfix.conf(5) is also a flag, which overrides the settings files: --timeout 90. A command \
        ignores the settings that it has no use for.

        For export, map and index build, -o and --output name the file to write. For any other command, --output is \
        the setting that names the journal, and means the same as --journal.
        """

    private static let signals: [(name: String, meaning: String)] = [
        ("SIGUSR1", "The service takes it as a press of the button. It always counts, however soon after another."),
        ("SIGHUP", "The service reloads the settings. The commands once and track stop, except under nohup."),
        (
            "SIGTERM, SIGINT",
            """
            The service ends a search with its best fix, writes the records that wait, and exits. A track resumes when \
            the service next starts. The commands once and track stop.
            """
        ),
    ]

    private static let files: [(path: String, meaning: String)] = [
        ("\(Settings.defaultPath), /boot/firmware/pinfix.conf", "The settings. See pinfix.conf(5)."),
        ("/etc/pinfix/boards", "Your own board files."),
        (Settings().output, "The journal: one line for each record."),
        ("/var/lib/pinfix/where.txt", "A summary of the journal, for people."),
        ("/var/lib/pinfix/regions.conf", "The regions that 'pinfix region' has stored. It lies beside the journal."),
        (Settings.defaultIndex, "The indexes."),
        (Settings().socket, "The control socket, through which commands reach the service. It is for group dialout."),
        ("/run/pinfix/latest.json", "The newest position, for scripts."),
    ]
}

extension ExitStatus {
    fileprivate var meaning: String {
        switch self {
        case .done: "Done."
        case .noFix: "There is no fix: the receiver had no signal, or the search was stopped."
        case .usage: "Wrong usage, such as an unknown flag or a bad value for one."
        case .badData: "Bad data, such as a port that sends no NMEA."
        case .missingInput: "A file to read is missing."
        case .unavailable: "There is no receiver, it is busy or silent, or the service is not running."
        case .inputOutput: "A file could not be read or written."
        case .permission: "Permission was denied."
        case .settings: "A settings file has a mistake. See MISTAKES in pinfix.conf(5)."
        }
    }
}
