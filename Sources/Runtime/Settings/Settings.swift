import PinfixBoards
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixReceiver
import PinfixRecords
import PinfixText

/// Every setting. The initial values here, and in the types of these properties, are the defaults.
package struct Settings: Equatable, Sendable {
    package static let defaultPath: String = "/etc/pinfix/pinfix.conf"
    package static let defaultIndex: String = "/var/lib/pinfix/maps"

    package var receiver: ReceiverSettings = ReceiverSettings()
    package var board: String = "auto"
    package var panel: PanelSettings = PanelSettings()
    package var journal: JournalSettings = JournalSettings(path: "/var/lib/pinfix/fixes.log")
    /// Whether `--output` or `--journal` was given. `once` and `track` write a journal only then.
    package var outputIsFlag: Bool = false
    /// The file that `--config` names.
    package var namedFile: String?
    /// The journal that the usual settings files name, whatever `--output` says. Nil with `--config`.
    var servicesOutput: String?
    package var socket: String = ServiceReceiver.defaultSocket
    package var gpsdListen: Endpoint?
    package var chronySocket: String?
    package var searchAtBoot: Bool = true
    package var locator: LocatorSettings = LocatorSettings()
    package var hooks: HookSettings = HookSettings()
    package var card: CardSettings = CardSettings()
    /// Whether the settings come from the card image, on which nobody can run a command.
    package var isOnCard: Bool = false
    var readable: SideFile = .usual
    var latest: SideFile = .usual
    package internal(set) var namedIndexes: [String] = []

    package init() {}

    package var indexPaths: [String] { namedIndexes.isEmpty ? [Self.defaultIndex] : namedIndexes }
    package var output: String { journal.path }
    package var format: RecordFormat { journal.format }
    package var units: Units { journal.units }

    /// Whether an alarm reaches a buzzer or a hook. If not, only the LED shows it.
    package var canWakeAnyone: Bool { panel.hasBuzzer || hooks.hearAlarms }

    /// The journal's settings with the path of where.txt filled in. Only the service writes that file.
    package var serviceJournal: JournalSettings {
        let usualPath = journal.isFile ? Files.folder(of: output) + "/where.txt" : nil
        var settings = journal
        settings.readable = path(of: readable, usually: usualPath)
        return settings
    }

    /// The path of latest.json. It usually lies beside the control socket, so with no socket it has no usual path.
    package func latestPath(hasSocket: Bool) -> String? {
        path(of: latest, usually: hasSocket ? Files.folder(of: socket) + "/latest.json" : nil)
    }

    /// Returns the path of where.txt or latest.json. Returns nil if the file is turned off, or if the path is the
    /// journal's: writing there would corrupt the journal.
    private func path(of file: SideFile, usually usualPath: String?) -> String? {
        let path: String? =
            switch file {
            case .usual: usualPath
            case .off: nil
            case .at(let path): path
            }
        guard let path, FileLocation(path).path != FileLocation(output).path else { return nil }
        return path
    }
}

/// Where to write a file that is derived from the journal: where.txt or latest.json.
enum SideFile: Equatable, Sendable {
    case usual, off
    case at(String)
}

package struct HookSettings: Equatable, Sendable {
    /// Each hook is a process for each event, and a small board has room for only so many at once.
    static let mostHooks: Int = 32

    /// Each is a program followed by its arguments.
    package var commands: [[String]] = []
    /// The events for which the hooks are run. Nil means all of them.
    package var events: [Event.Name]?
    package var timeLimit: Duration = .seconds(10)

    package init() {}

    mutating func add(_ command: [String]) throws(Failure) {
        guard commands.count < Self.mostHooks else {
            throw Failure(
                .settings, "There are more than \(String(Self.mostHooks)) hooks.",
                remedy: "Remove some 'on-event' settings, or have one script run several programs.")
        }
        commands.append(command)
    }

    /// Whether any hook is run for an alarm.
    package var hearAlarms: Bool { !commands.isEmpty && events?.contains(.alarm) ?? true }
}

extension Settings {
    package static let configOption: Option = Option(
        "config", .named("FILE"), help: "The settings file. Default: \(defaultPath), then /boot/firmware/pinfix.conf.")

    /// A second flag for the setting `output`, whose own name misleads where a command only reads the journal.
    package static let journalOption: Option = Option(
        "journal", .named("FILE"),
        help: "The journal to use in place of the one that the setting 'output' names. Default: \(Settings().output).")

    /// `--config`, `--journal`, and a flag for each setting.
    package static var options: [Option] { [configOption, journalOption] + Setting.all.map { $0.option } }

    /// The settings for a command that must not run if a settings file has a mistake.
    package init(_ arguments: Arguments) throws(Failure) {
        let (settings, problem) = try Self.load(arguments.settings)
        if let problem { throw problem }
        self = settings
    }

    /// The settings for a command that talks to the service or reads its journal.
    ///
    /// The service runs despite a mistake in a file, so such a command passes each mistake to `warn` and goes on with
    /// the settings that the service has. It still throws if the file named by `--config` cannot be read: the defaults
    /// would then lead the command to another service or journal than the one that the user meant.
    package init(_ arguments: Arguments, despiteMistakes warn: (String) -> Void) throws(Failure) {
        let files = Self.files(for: arguments.settings, root: "")
        if let failure = files.namedFileFailure { throw failure }
        self = try files.settings.overridden(by: arguments.settings)
        for problem in files.problems { warn(problem) }
        if files.isDenied { warn("Going on without that file, so the journal and the units may not be the service's.") }
    }

    /// Reads the files, and then the flags. A bad flag throws. The problems of the files are returned, one to a line,
    /// beside settings that can be used all the same.
    ///
    /// `root` is where the board's own file system is mounted.
    package static func load(_ flags: [Arguments.Given], root: String = "") throws(Failure) -> (
        settings: Settings, problem: Failure?
    ) {
        let files = files(for: flags, root: root)
        let status: ExitStatus = files.isDenied && files.namedFileFailure == nil ? .permission : .settings
        let problem = files.problems.isEmpty ? nil : Failure(status, files.problems.joined(separator: "\n"))
        return (try files.settings.overridden(by: flags), problem)
    }

    private static func files(for flags: [Arguments.Given], root: String) -> SettingsFiles {
        SettingsFiles(named: flags.last { $0.name == "config" }?.value, root: root)
    }

    private func overridden(by flags: [Arguments.Given]) throws(Failure) -> Settings {
        var settings = self
        var given: Set<String> = []
        for flag in flags {
            let key = flag.name == Self.journalOption.name ? "output" : flag.name
            guard let setting = Setting.named(key) else { continue }
            let value = SettingValue(name: "--" + flag.name, text: flag.value)
            do throws(Failure) { try settings.set(setting, to: value, given: &given) } catch {
                throw Failure(.usage, error.cause, remedy: error.remedy)
            }
        }
        settings.outputIsFlag = given.contains("output")
        return settings
    }

    /// Stores one value from a file or from the flags. If the value is bad, nothing changes.
    ///
    /// `given` holds the names that the same file, or the flags, have set so far.
    mutating func set(_ setting: Setting, to value: SettingValue, given: inout Set<String>) throws(Failure) {
        // An empty value clears a setting that has no default. For any other setting it is a mistake.
        if value.isEmpty, setting.defaultText != nil {
            throw Failure(.settings, "\(value.name) has no value.", remedy: "Give one, or leave the setting out.")
        }
        guard !value.text.utf8.contains(0) else {
            throw Failure(.settings, "\(value.name) takes text, which holds no NUL.", remedy: "Type the line again.")
        }
        var changed = self
        if !given.contains(setting.name) { changed.dropEarlierValues(replacedBy: setting.name, given: given) }
        do { try setting.store(&changed, value) } catch { throw error as? Failure ?? value.rejection("another value") }
        self = changed
        given.insert(setting.name)
    }

    /// A repeatable setting replaces the list from an earlier file, and `device` replaces an earlier file's `replay`.
    private mutating func dropEarlierValues(replacedBy name: String, given: Set<String>) {
        switch name {
        case "index": namedIndexes = []
        case "on-event": hooks.commands = []
        case "start-command": receiver.startCommands = []
        case "device" where !given.contains("replay"): receiver.replay = nil
        default: break
        }
    }
}
