import Geo
import Geocoder
import PinfixChecks
import PinfixControl
import PinfixLinux
import PinfixOptions
import PinfixRecords
import PinfixSettings
import PinfixText

extension Command {
    static let region: Command = Command(
        "region", summary: "Add, list or remove regions, such as an anchor watch",
        usage: ["add NAME [--here | LAT,LON] [--radius METRES] [--watch]", "list", "remove NAME"],
        details: """
            The service keeps the regions in regions.conf beside the journal, so this takes no sudo. With --config, \
            that file is edited instead. Adding a name that exists changes only what is given: its centre, its radius \
            or its watch.

              pinfix region add anchor --here --radius 30 --watch
              pinfix region add anchor --here --bearing 240 --distance 25
              pinfix region add anchor --radius 45
              pinfix region add home 47.13927,9.52250 --radius 100
              pinfix region remove anchor
            """,
        options: [
            Option("here", help: "Search for a new fix, and put the centre there."),
            Option("bearing", .named("DEGREES"), help: "With --here: the direction of the centre, from true north."),
            Option("distance", .named("METRES"), help: "With --here: how far off the centre is."),
            Option("radius", .named("METRES"), help: "The circle's radius."),
            Option("watch", .yesOrNo, help: "Track all the time, and raise an alarm on leaving or with no fix."),
        ],
        settings: ["config", "socket", "journal", "format"], leading: ["here", "radius", "watch"],
        operandCount: 0...16, keywords: ["add", "list", "remove"], run: runRegion)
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
    Drafts.removeOnInterruption()
    switch (action, words.first) {
    case (.list, _): try list(try RegionClient(arguments))
    case (_, nil): throw Failure(.usage, "Name the region to \(action.rawValue).")
    case (.add, let name?):
        let request = try RegionRequest(name, at: words.dropFirst().joined(separator: " "), arguments)
        let client = try RegionClient(arguments)
        try report(try client.set(request), client)
    case (.remove, let name?):
        let client = try RegionClient(arguments)
        try report(try client.remove(name), client)
    }
    return .done
}

private func list(_ client: RegionClient) throws(Failure) {
    let regions = try client.regions()
    if regions.isEmpty { Console.warn("There are no regions. Add one with 'pinfix region add'.") }
    var buffer = TextBuffer()
    for region in regions {
        var record = Record.bare
        record["name"] = .text(region.name)
        record.add(region.centre)
        record["radius_m"] = .rounded(region.radius.value, decimals: 3)
        record["watch"] = .flag(region.isWatched)
        record.appendFields(to: &buffer, format: client.settings.format)
    }
    try Console.drain(&buffer)
}

/// Says what has changed, and whether the service has taken it.
private func report(_ outcome: RegionClient.Outcome, _ client: RegionClient) throws(Failure) {
    let edit = outcome.edit
    if let warning = edit.warning { Console.warn(warning) }
    try Console.print(edit.sentences)
    // Someone who sets a watch goes to sleep afterwards, so it is an error if none runs.
    let expectsWatch = edit.new?.isWatched == true
    if let failure = outcome.serviceFailure {
        if failure.status == .unavailable, !expectsWatch {
            return try Console.print("The service is not running, and will read the change when it starts.")
        }
        let upshot = expectsWatch ? "The watch is NOT running." : "The service has not taken the change."
        throw Failure(failure.status, "\(upshot) \(failure.cause)", remedy: failure.remedy)
    }
    guard expectsWatch else { return try Console.print("The service has read the change.") }
    try Console.print("The service is keeping the watch. 'pinfix status' shows how it stands.")
    let findings = (try? ControlClient.check(socket: client.settings.socket)) ?? []
    if findings.contains(.unheardAlarm) { Console.warn(Finding.unheardAlarm.sentences) }
}

extension RegionRequest {
    fileprivate init(_ name: String, at place: String, _ arguments: Arguments) throws(Failure) {
        _ = try SettingsEditor.heading(for: name)
        self.init(
            name: name, centre: try Self.centre(at: place, arguments),
            radius: try arguments.metres("radius", in: SettingsFile.radii))
        if let text = arguments.value("watch") {
            guard let answer = text.yesOrNo else { throw Failure(.usage, "--watch takes yes or no.") }
            isWatched = answer
        }
        if self == RegionRequest(name: name) {
            throw Failure(.usage, "Say what to change.", remedy: "Give --here, a position, --radius or --watch.")
        }
    }

    private static func centre(at place: String, _ arguments: Arguments) throws(Failure) -> Centre {
        if arguments.has("here"), !place.isEmpty {
            throw Failure(.usage, "Give either --here or a position.", remedy: "Put a name with spaces in quotes.")
        }
        let distance = try arguments.metres("distance", in: distances)
        let bearing = try arguments.bearing("bearing")
        if distance != nil || bearing != nil {
            guard arguments.has("here"), let distance, let bearing else {
                throw Failure(.usage, "--bearing and --distance go together, and with --here.")
            }
            return .here(distance: distance, bearing: bearing)
        }
        if arguments.has("here") { return .here() }
        if place.isEmpty { return .unchanged }
        do { return .at(try Coordinate(parsing: place)) } catch { throw Failure(.usage, error.description) }
    }
}

extension RegionEdit {
    fileprivate var sentences: String {
        let before = old.map { " It was \($0.spelled)." } ?? ""
        let file = path?.printable ?? "the service"
        guard let new else { return "Removed region \(name.cited) from \(file).\(before)" }
        let origin = accuracy.map { ", from a fix good to \($0.spelled)" } ?? ""
        return "\(old == nil ? "Added" : "Replaced") region \(name.cited) in \(file): \(new.spelled)\(origin).\(before)"
    }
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
