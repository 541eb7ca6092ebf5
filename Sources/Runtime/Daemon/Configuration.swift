import Geo
import PinfixBoards
import PinfixControl
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixSettings
import PinfixText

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
    /// Where the records that the journal has not taken are kept from one run to the next.
    var rescueFiles: RescueFiles = RescueFiles()
    /// Whether `regions.conf` could not be read, because its disk is not mounted.
    var awaitsRegionsDisk: Bool = false
    /// The mode that the settings name. It counts while no region is watched.
    private let chosenMode: Mode

    /// Takes the settings as they are, and reads nothing.
    init(_ settings: Settings, mistake: Failure? = nil) {
        self.settings = settings
        chosenMode = settings.locator.mode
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
            add(mistake: error.message)
        }
        journal = settings.serviceJournal
        journal.reportsLines = !settings.hooks.commands.isEmpty
        journalPath = FileLocation(settings.output).path
        warnings = settings.journal.warnings
        warnings += settings.card.misplacementWarnings.map { Problem(.settings, $0) }
        rescueFiles = settings.rescueFiles
        latestPaths = (settings.latestPath(hasSocket: true), settings.latestPath(hasSocket: false))
        readRegionsFile()
    }

    mutating func setRegions(_ regions: [Region]) {
        settings.locator.regions = regions
        settings.locator.mode = chosenMode
        settings.locator.trackIfWatching()
    }

    /// A mistake may have cost the settings a watched region, and that must not end its alarm. So while they have one,
    /// the circle in the alarm's record is watched, unless the settings watch a region of that name.
    mutating func keepCircles(of alarms: [Alarm]) {
        guard mistake != nil else { return }
        var regions = settings.locator.regions
        let watched = regions.filter { $0.isWatched }.map { $0.name }
        regions.merge(alarms.map { $0.region }.filter { $0.isWatched && !watched.contains($0.name) })
        setRegions(regions)
    }

    private mutating func readRegionsFile() {
        guard let file = settings.regionsFile else { return }
        awaitsRegionsDisk = file.isUnmounted
        if awaitsRegionsDisk, !settings.searchAtBoot {
            // A search would report the missing disk, because its first record cannot be written.
            let message = "The disk for \(file.path.printable) is not mounted, so its regions cannot be read yet."
            warnings.append(Problem(.settings, message))
        }
        if awaitsRegionsDisk { return }
        var merged = settings
        for problem in file.read(into: &merged) { add(mistake: problem) }
        setRegions(merged.locator.regions)
        if let warning = file.leftBehindWarning(for: settings) { warnings.append(Problem(.settings, warning)) }
    }

    private mutating func add(mistake message: String) {
        mistake = Failure(.settings, [mistake?.message, message].compactMap { $0 }.joined(separator: "\n"))
    }

    func hasSameSource(as other: Configuration) -> Bool {
        settings.receiver == other.settings.receiver && board?.uart == other.board?.uart
    }

    func hasSamePanel(as other: Configuration) -> Bool {
        settings.panel == other.settings.panel && board?.panel == other.board?.panel
    }
}
