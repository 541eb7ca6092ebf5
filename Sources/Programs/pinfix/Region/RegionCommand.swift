import Geo
import Geocoder
import PinfixChecks
import PinfixControl
import PinfixDaemon
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixReceiver
import PinfixRecords
import PinfixSettings
import PinfixText

extension Command {
    static let region: Command = Command(
        "region", summary: "Add, list or remove regions, such as an anchor watch",
        usage: ["add NAME --here | LAT,LON --radius METRES [--watch]", "list", "remove NAME"],
        details: """
            Edits the settings file, which usually takes sudo, and has the running service read it again. Adding a \
            name that exists moves that region, and keeps its radius and its watch unless they are given.

             sudo pinfix region add anchor --here --radius 30 --watch
             sudo pinfix region add home 47.13927,9.52250 --radius 100
             sudo pinfix region remove anchor
            """,
        options: [
            Option("here", help: "Search for a new fix, and put the centre there."),
            Option("radius", .named("METRES"), help: "The circle's radius."),
            Option("watch", .yesOrNo, help: "Track all the time, and raise an alarm on leaving or with no fix."),
        ],
        settings: ["config", "socket", "format"], operandCount: 0...16, keywords: ["add", "list", "remove"],
        run: runRegion)
}

private enum Action: String, CaseIterable {
    case add, list, remove
}

private func runRegion(_ arguments: Arguments) throws(Failure) -> ExitStatus {
    let action: Action = try Arguments.choice(arguments.operands.first ?? "list", for: "The action")
    let words = Array(arguments.operands.dropFirst())
    if action != .add {
        if let option = arguments.options.first { throw Failure(.usage, "--\(option.name) goes only with 'add'.") }
        let extra = words.dropFirst(action == .list ? 0 : 1).first
        if let extra { throw Failure(.usage, "\(extra.cited) is not expected here.") }
    }
    let settings = try Settings(arguments)
    switch (action, words.first) {
    case (.list, _): try list(settings)
    case (_, nil): throw Failure(.usage, "Name the region to \(action.rawValue).")
    case (.add, let name?): try add(name, at: words.dropFirst().joined(separator: " "), arguments, settings: settings)
    case (.remove, let name?): try remove(name, arguments, settings: settings)
    }
    return .done
}

private func list(_ settings: Settings) throws(Failure) {
    if settings.locator.regions.isEmpty { Console.warn("There are no regions. Add one with 'pinfix region add'.") }
    var buffer = TextBuffer()
    for region in settings.locator.regions {
        var record = Record.bare
        record["name"] = .text(region.name)
        record.add(region.centre)
        record["radius_m"] = .rounded(region.radius.value, decimals: 3)
        record["watch"] = .flag(region.isWatched)
        record.appendFields(to: &buffer, format: settings.format)
    }
    try Console.drain(&buffer)
}

private func add(_ name: String, at place: String, _ arguments: Arguments, settings: Settings) throws(Failure) {
    _ = try SettingsEditor.heading(for: name)
    guard arguments.has("here") == place.isEmpty else {
        throw Failure(
            .usage, "Give either --here or a position, as in 47.14,9.52.", remedy: "Put a name with spaces in quotes.")
    }
    let old = settings.locator.regions.first { $0.name == name }
    var radius = old?.radius
    if let text = arguments.value("radius") { radius = try SettingsFile.radius(flag: text) }
    guard let radius else { throw Failure(.usage, "A new region needs --radius, in metres.") }
    guard let isWatched = arguments.value("watch").map({ $0.yesOrNo }) ?? (old?.isWatched == true) else {
        throw Failure(.usage, "--watch takes yes or no.")
    }
    // The file is checked before the search, so that nobody waits for a fix only to be told to use sudo.
    let store = try RegionStore(arguments, changing: name)

    let centre: Coordinate
    var accuracy: Metres?
    if place.isEmpty {
        let position = try currentPosition(settings, arguments)
        centre = position.fix.coordinate
        accuracy = position.accuracy
    } else {
        do { centre = try Coordinate(parsing: place) } catch { throw Failure(.usage, error.description) }
    }
    var region = Region(name: name, centre: centre, radius: radius)
    region.isWatched = isWatched
    let limit = isWatched ? region.worstAccuracyToWatch : max(radius, Metres(10))
    if let accuracy, accuracy > limit {
        throw Failure(
            .noFix,
            "Nothing was changed: the fix is good only to \(accuracy.spelled), and this circle needs "
                + "\(limit.spelled). Give the antenna more sky, or choose a larger radius.")
    }
    try store.change { edit throws(Failure) in try edit.setting(region) }
    if let warning = store.volatilityWarning { Console.warn(warning) }

    var report = "\(old == nil ? "Added" : "Replaced") region \(name.cited) in \(store.path.printable): "
    report += region.spelled + (accuracy.map { ", from a fix good to \($0.spelled)." } ?? ".")
    try Console.print(report + (old.map { " It was \($0.spelled)." } ?? ""))
    try reloadService(settings, expectsWatch: isWatched)
}

private func remove(_ name: String, _ arguments: Arguments, settings: Settings) throws(Failure) {
    let regions = settings.locator.regions
    guard let old = regions.first(where: { $0.name == name }) else {
        let remedies = [name.didYouMean(regions.map { $0.name.printable }), "See 'pinfix region list'."]
        throw Failure(.badData, "There is no region \(name.cited).", remedy: remedies.sentences)
    }
    let store = try RegionStore(arguments, changing: name)
    try store.change { edit throws(Failure) in try edit.removing(region: name) }
    if let warning = store.volatilityWarning { Console.warn(warning) }
    try Console.print("Removed region \(name.cited) from \(store.path.printable). It was \(old.spelled).")
    try reloadService(settings, expectsWatch: false)
}

/// Searches for a new fix, because the last one in the journal may be from before the boat moved.
private func currentPosition(_ settings: Settings, _ arguments: Arguments) throws(Failure) -> Position {
    guard settings.receiver.replay == nil else {
        throw Failure(
            .settings, "A saved log does not say where you are.", remedy: "Give a position, or leave 'replay' out.")
    }
    if Descriptor.standardError.isTerminal { Console.warn("Searching for a new fix. Ctrl-C changes nothing.") }
    let namesDevice = arguments.settings.contains { $0.name == "device" }
    return try Foreground.findPosition(settings, through: namesDevice ? nil : settings.runningService)
}

/// Has the service read the change. Someone who sets a watch goes to sleep afterwards, so it is an error if none runs.
private func reloadService(_ settings: Settings, expectsWatch: Bool) throws(Failure) {
    let status: Status
    do throws(Failure) { status = try ControlClient.ask(.reload, socket: settings.socket) } catch {
        if expectsWatch { throw Failure(error.status, "The watch is NOT running. " + error.message) }
        guard error.status == .unavailable else { throw error }
        return try Console.print("The service is not running, and will read the change when it starts.")
    }
    let outcome = expectsWatch ? "The watch is NOT running." : "The service has not taken the change."
    if let problem = status.problem, problem.code == .settings {
        throw Failure(.settings, "\(outcome) \(problem.message)")
    }
    guard expectsWatch else { return try Console.print("The service has read the change.") }
    guard let watch = status.watch, watch != .off else {
        throw Failure(
            .settings, "\(outcome) The service reads another settings file.", remedy: "Name that one with --config.")
    }
    try Console.print("The service is keeping the watch. 'pinfix status' shows how it stands.")
    if !settings.canWakeAnyone { Console.warn(Finding.unheardAlarm.sentences) }
}

extension Metres {
    fileprivate var spelled: String { value.spelled(decimals: 1) + " m" }
}

extension Region {
    /// The centre is written as `region add` takes it, so that the user can undo a mistake by copying it.
    fileprivate var spelled: String {
        let place = "\(centre.latitude.spelled(decimals: 7)),\(centre.longitude.spelled(decimals: 7))"
        return "\(radius.spelled) around \(place)\(isWatched ? ", watched" : "")"
    }
}
