import Geo
import PinfixControl
import PinfixDaemon
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixSettings
import PinfixText

/// Makes the changes of `pinfix region`. A running service changes its own `regions.conf`. This changes any other file,
/// and then has the service read the change.
struct RegionClient {
    struct Outcome {
        let edit: RegionEdit
        /// Why no service has taken the change, although it is stored.
        var serviceFailure: Failure?
    }

    /// With one of these flags the user wants another search than the service would make.
    private static let searchFlags: [String] = [
        "device", "replay", "accuracy", "uere", "timeout", "cold-start", "warm-up",
    ]

    let settings: Settings
    private let flags: [String]
    private let store: RegionStore
    /// The `regions.conf` of these settings, if it is also that of a running service.
    private let servicesPath: String?

    init(_ arguments: Arguments) throws(Failure) {
        var settings = try Settings(arguments, despiteMistakes: Console.warn)
        let servicesJournal = (try? ControlClient.ask(.status, socket: settings.socket))?.journal
        // A service may have been given its journal by a flag, which the settings files do not show.
        if let servicesJournal, settings.output == Settings().output { settings.journal.path = servicesJournal }
        self.settings = settings
        flags = arguments.settings.map { $0.name }
        let store = RegionStore(settings)
        self.store = store
        store.mistakes.forEach(Console.warn)
        let isShared = servicesJournal.flatMap(RegionsFile.init) == store.regionsFile
        servicesPath = isShared ? store.regionsFile?.path : nil
    }

    func regions() throws(Failure) -> [Region] {
        try checkRightToRead()
        return try store.regions()
    }

    func set(_ request: RegionRequest) throws(Failure) -> Outcome {
        let path = try pathToSet(request.name)
        if path == servicesPath { return try setThroughService(request) }
        // These come before the search, so that nobody waits for a fix only to be told to use sudo.
        try store.checkRight(toChange: path)
        try request.check(replacing: try store.regions().first { $0.name == request.name })
        let fix = request.needsFix ? try search() : nil
        return tellService(of: try store.carryOut(request, fix: fix, in: path))
    }

    /// Removes the region from every file that has it. Otherwise an overruled circle would take its place.
    func remove(_ name: String) throws(Failure) -> Outcome {
        try checkRightToRead()
        let holders = try store.holders(of: name)
        guard let servicesPath, holders.isEmpty || holders.contains(servicesPath) else {
            return tellService(of: try store.carryOutRemoval(of: name, from: holders))
        }
        let others = holders.filter { $0 != servicesPath }
        let earlier = others.isEmpty ? nil : try store.carryOutRemoval(of: name, from: others)
        var edit = try ask(.removeRegion(name))
        edit.warning = edit.warning ?? earlier?.warning
        return Outcome(edit: edit)
    }

    /// The file that `--config` names, unless `regions.conf` would overrule it. Without `--config`, `regions.conf`.
    private func pathToSet(_ name: String) throws(Failure) -> String {
        let regionsPath = store.regionsFile?.path
        if settings.namedFile == nil, let regionsPath { return regionsPath }
        let path = settings.namedFile ?? Settings.defaultPath
        guard let winner = try store.holders(of: name).last, winner != path else { return path }
        if winner == regionsPath { return winner }
        throw Failure(
            .settings, "Region \(name.cited) is set in \(winner.printable), which wins over \(path.printable).",
            remedy: "Remove it first, or leave out --config.")
    }

    private func setThroughService(_ request: RegionRequest) throws(Failure) -> Outcome {
        guard request.needsFix, flags.contains(where: Self.searchFlags.contains) else {
            if request.needsFix { announceSearch() }
            return Outcome(edit: try ask(.setRegion(request)))
        }
        let old = try store.regions().first { $0.name == request.name }
        try request.check(replacing: old)
        let fix = try search()
        var placed = request
        placed.centre = .at(try request.region(replacing: old, fix: fix).centre)
        var edit = try ask(.setRegion(placed))
        edit.accuracy = fix.accuracy
        return Outcome(edit: edit)
    }

    private func search() throws(Failure) -> Position {
        announceSearch()
        return try Foreground.findPosition(settings, through: flags.contains("device") ? nil : settings.runningService)
    }

    private func announceSearch() {
        if Descriptor.standardError.isTerminal { Console.warn("Searching for a new fix. Ctrl-C changes nothing.") }
    }

    /// Has the service read all its settings. If they have a mistake it keeps the old ones, so it is then asked for
    /// this one region too. Its answer shows whether it reads the file that was changed.
    private func tellService(of edit: RegionEdit) -> Outcome {
        do throws(Failure) {
            _ = try ControlClient.ask(.reload, socket: settings.socket)
            guard try ask(.reloadRegion(edit.name)).new == edit.new else {
                throw Failure(
                    .settings, "The service reads other files.", remedy: "Give the --config and --output that it has.")
            }
            return Outcome(edit: edit)
        } catch {
            return Outcome(edit: edit, serviceFailure: error)
        }
    }

    private func ask(_ request: ControlRequest) throws(Failure) -> RegionEdit {
        try ControlClient.region(after: request, socket: settings.socket)
    }

    /// A user who may not look into the journal's folder must not be told that there are no regions.
    private func checkRightToRead() throws(Failure) {
        guard settings.namedFile == nil, let path = store.regionsFile?.path, !Files.isMissing(path) else { return }
        _ = try Files.status(path)
    }
}
