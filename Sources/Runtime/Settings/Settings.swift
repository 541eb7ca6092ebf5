import PinfixBoards
import PinfixJournal
import PinfixReceiver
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
    var namedIndexes: [String] = []

    package init() {}

    package var indexPaths: [String] { namedIndexes.isEmpty ? [Self.defaultIndex] : namedIndexes }
    package var output: String { journal.path }
    package var format: RecordFormat { journal.format }
}

package struct HookSettings: Equatable, Sendable {
    /// Each is a program followed by its arguments.
    package var commands: [[String]] = []
    /// Nil means all.
    package var events: [Event.Name]?
    package var timeLimit: Duration = .seconds(10)

    package init() {}
}

extension Settings {
    /// The settings as flags.
    package static var options: [Option] {
        [Option("config", .named("FILE"), help: "The settings file. Default: \(defaultPath).")]
            + Setting.all.map { $0.option }
    }

    /// The settings for a command, which any problem in the file ends.
    package init(_ arguments: Arguments) throws(Failure) {
        let (settings, problem) = try Self.load(arguments.settings)
        if let problem { throw problem }
        self = settings
    }

    /// The file, then the flags. A bad flag throws; what is wrong with the file comes back beside usable settings.
    package static func load(_ flags: [Arguments.Given]) throws(Failure) -> (settings: Settings, problem: Failure?) {
        var (settings, problem) = read(flags.last { $0.name == "config" }?.value)
        func isGiven(_ name: String) -> Bool { flags.contains { $0.name == name } }
        if isGiven("index") { settings.namedIndexes = [] }
        if isGiven("on-event") { settings.hooks.commands = [] }
        if isGiven("start-command") { settings.receiver.startCommands = [] }
        if isGiven("device") { settings.receiver.replay = nil }
        settings.outputIsFlag = isGiven("output")
        for flag in flags {
            guard let setting = Setting.named(flag.name) else { continue }
            do throws(Failure) {
                try settings.apply(setting, SettingValue(name: "--" + flag.name, text: flag.value))
            } catch {
                throw Failure(.usage, error.message)
            }
        }
        return (settings, problem)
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
            throw Failure(.settings, "\(value.name) has no value. Give one, or leave the setting out.")
        }
        guard !value.text.utf8.contains(0) else { throw value.rejection("text", hint: " Type the line again.") }
        do {
            try setting.apply(&self, value)
        } catch {
            throw error as? Failure ?? value.rejection("another value")
        }
    }

    private static func read(_ named: String?) -> (Settings, Failure?) {
        let path = named ?? defaultPath
        do throws(Errno) {
            let file = SettingsFile(try Files.read(path, limit: KeyValueFile.sizeLimit), path: path)
            let message = file.problems.joined(separator: "\n")
            return (file.settings, message.isEmpty ? nil : Failure(.settings, message))
        } catch {
            return (Settings(), error.isMissing && named == nil ? nil : Failure(.settings, error.reading(path).message))
        }
    }
}
