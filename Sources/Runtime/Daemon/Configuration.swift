import PinfixBoards
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixSettings

/// The service's settings, with everything about them that has to be read from the disk.
///
/// All of it is read in one go, so that a reload can be done on another thread.
struct Configuration: Sendable {
    var settings: Settings
    var board: Board?
    /// What is wrong with the settings file or the board file. Each bad setting has its default meanwhile.
    var mistake: Failure?
    /// The journal's settings, with the path of `where.txt`.
    var journal: JournalSettings
    /// The journal's absolute path, by which a command can tell whether it means the same journal.
    var journalPath: String
    /// Problems with the journal that cause no write error, such as a journal in RAM.
    var warnings: [Problem] = []
    /// The path of `latest.json` for a service that has its socket, and for one that could not make it.
    var latestPaths: (withSocket: String?, withoutSocket: String?) = (nil, nil)

    /// Takes the settings as they are, and reads nothing.
    init(_ settings: Settings, mistake: Failure? = nil) {
        self.settings = settings
        self.settings.locator.trackIfWatching()
        self.mistake = mistake
        journal = settings.journal
        journalPath = settings.output
    }

    /// Reads the files. Only a bad flag throws: the service must run on with a mistake in a file.
    init(flags: [Arguments.Given]) throws(Failure) {
        let (settings, mistake) = try Settings.load(flags)
        self.init(settings, mistake: mistake)
        do {
            board = try Board.find(settings.board)
        } catch {
            board = try? Board.find("auto")
            let messages = [mistake?.message, error.message].compactMap { $0 }
            self.mistake = Failure(.settings, messages.joined(separator: "\n"))
        }
        journal = settings.serviceJournal
        journalPath = FileLocation(settings.output).path
        warnings = settings.journal.warnings
        latestPaths = (settings.latestPath(hasSocket: true), settings.latestPath(hasSocket: false))
    }

    func hasSameSource(as other: Configuration) -> Bool {
        settings.receiver == other.settings.receiver && board?.uart == other.board?.uart
    }

    func hasSamePanel(as other: Configuration) -> Bool {
        settings.panel == other.settings.panel && board?.panel == other.board?.panel
    }
}
