import PinfixBoards
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixReceiver
import PinfixRecords
import PinfixText
import PinfixTextFile

/// Every setting, at its default until a file or a flag says otherwise.
package struct Settings: Equatable, Sendable {
    package static let defaultPath: String = "/etc/pinfix/pinfix.conf"
    package static let defaultIndex: String = "/var/lib/pinfix/maps"

    package var receiver: ReceiverSettings = ReceiverSettings()
    package var board: String = "auto"
    package var panel: PanelSettings = PanelSettings()
    package var journal: JournalSettings = JournalSettings(path: "/var/lib/pinfix/fixes.log")
    /// `once` and `track` write a journal only then.
    package var outputIsFlag: Bool = false
    package var socket: String = ServiceReceiver.defaultSocket
    package var gpsdListen: Endpoint?
    package var chronySocket: String?
    package var searchAtBoot: Bool = true
    package var locator: LocatorSettings = LocatorSettings()
    package var hooks: HookSettings = HookSettings()
    var readable: SideFile = .usual
    var latest: SideFile = .usual
    var namedIndexes: [String] = []

    package init() {}

    package var indexPaths: [String] { namedIndexes.isEmpty ? [Self.defaultIndex] : namedIndexes }
    package var output: String { journal.path }
    package var format: RecordFormat { journal.format }

    /// The journal with its file for people, which only the service writes.
    package var serviceJournal: JournalSettings {
        var settings = journal
        settings.readable = path(of: readable, usually: journal.isFile ? Files.folder(of: output) + "/where.txt" : nil)
        return settings
    }

    /// A service that has no socket has no folder for it either.
    package func latestPath(hasSocket: Bool) -> String? {
        path(of: latest, usually: hasSocket ? Files.folder(of: socket) + "/latest.json" : nil)
    }

    /// Never the journal's own, which it would spoil.
    private func path(of file: SideFile, usually: String?) -> String? {
        let path: String? = if case .at(let path) = file { path } else if file == .usual { usually } else { nil }
        return path.flatMap { FileLocation($0).path == FileLocation(output).path ? nil : $0 }
    }
}

/// Where a file goes that is derived from the journal.
enum SideFile: Equatable, Sendable {
    case usual, off
    case at(String)
}

package struct HookSettings: Equatable, Sendable {
    /// Each is a program followed by its arguments.
    package var commands: [[String]] = []
    /// Nil means all.
    package var events: [Event.Name]?
    package var timeLimit: Duration = .seconds(10)

    package init() {}

    /// Without one, only the LED tells of an alarm.
    package var hearAlarms: Bool { !commands.isEmpty && events?.contains(.alarm) ?? true }
}

extension Settings {
    /// The settings as flags.
    package static var options: [Option] {
        [
            Option(
                "config", .named("FILE"),
                help: "The settings file. Default: \(defaultPath), then /boot/firmware/pinfix.conf.")
        ]
            + Setting.all.map { $0.option }
    }

    /// The settings for a command, which any problem in the file ends.
    package init(_ arguments: Arguments) throws(Failure) {
        let (settings, problem) = try Self.load(arguments.settings)
        if let problem { throw problem }
        self = settings
    }

    /// The settings as the service has them, for a command by which people would learn of a mistake in them.
    package init(_ arguments: Arguments, despiteMistakes warn: (String) -> Void) throws(Failure) {
        let (settings, problem) = try Self.load(arguments.settings)
        if let problem { warn(problem.message) }
        self = settings
    }

    /// The files, then the flags. A bad flag throws; what is wrong with a file comes back beside usable settings.
    ///
    /// `root` is where the board's own file system is mounted.
    package static func load(_ flags: [Arguments.Given], root: String = "") throws(Failure) -> (
        settings: Settings, problem: Failure?
    ) {
        let files = SettingsFiles(named: flags.last { $0.name == "config" }?.value, root: root)
        var settings = files.settings
        settings.prepareToOverride(flags.map { $0.name })
        settings.outputIsFlag = flags.contains { $0.name == "output" }
        for flag in flags {
            guard let setting = Setting.named(flag.name) else { continue }
            do throws(Failure) {
                try settings.apply(setting, SettingValue(name: "--" + flag.name, text: flag.value))
            } catch {
                throw Failure(.usage, error.message)
            }
        }
        return (settings, files.problems.isEmpty ? nil : Failure(.settings, files.problems.joined(separator: "\n")))
    }

    /// A settings file in which every key is explained and commented out.
    package static var commentedFile: String {
        var lines = [
            "# Settings for pinfix. To change one, remove the # before it and edit the value. Then run:",
            "#   sudo systemctl reload pinfix",
        ]
        for group in Setting.groups {
            lines += ["", "### \(group.title)"]
            for setting in group.settings {
                var help = setting.help
                if case .oneOf(let choices) = setting.value { help += " One of \(choices.alternatives)." }
                if case .named(let unit) = setting.value, ["METRES", "SECONDS", "DEGREES"].contains(unit) {
                    help += " In \(unit.asciiLowercased)."
                }
                lines += [""] + help.wrapped(to: 78).map { "# " + $0 }
                lines.append("#\(setting.name) = \(setting.standard ?? "")".trimmed)
            }
        }
        lines += ["", "### Regions", "", "#[region home]", "#lat = 47.1393", "#lon = 9.5225", "#radius = 100"]
        return lines.joined(separator: "\n")
    }

    mutating func apply(_ setting: Setting, _ value: SettingValue) throws(Failure) {
        // An empty value is how people switch off what has no default.
        if value.isWord(""), setting.standard != nil {
            throw Failure(.settings, "\(value.name) has no value.", remedy: "Give one, or leave the setting out.")
        }
        guard !value.text.utf8.contains(0) else { throw value.rejection("text", hint: " Type the line again.") }
        do {
            try setting.apply(&self, value)
        } catch {
            throw error as? Failure ?? value.rejection("another value")
        }
    }

    /// What a later file or a flag gives replaces a list, and a device replaces a saved log.
    mutating func prepareToOverride(_ names: [String]) {
        if names.contains("index") { namedIndexes = [] }
        if names.contains("on-event") { hooks.commands = [] }
        if names.contains("start-command") { receiver.startCommands = [] }
        if names.contains("device") { receiver.replay = nil }
    }
}
