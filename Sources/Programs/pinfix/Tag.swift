import Geo
import Geocoder
import PinfixControl
import PinfixEngine
import PinfixHistory
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixRecords
import PinfixSettings
import PinfixText

extension Command {
    static let tag: Command = Command(
        "tag", summary: "Name the newest stored fix, or list and change the tags",
        usage: [
            "NAME [--note TEXT] [--category WORD]", "NAME --rename NEW | --move LAT,LON | --edit | --remove",
            "[--list]",
        ],
        details: """
            Each change is appended to the journal as a record, whether the service is running or not. \
            Put -- before a name that starts with a dash.

             pinfix tag camp --note "By the river"
             pinfix tag camp --move 47.1410,9.5215
            """,
        options: [
            Option("note", .named("TEXT"), help: "Words to keep with the tag."),
            Option("category", .named("WORD"), help: "A kind of place, such as fuel."),
            Option("list", letter: "l", help: "List the tags."),
            Option("rename", .named("NEW"), help: "Give the tag another name."),
            Option("move", .named("LAT,LON"), help: "Put the tag there, and look up its address."),
            Option("edit", help: "Change the note or category, and leave the tag where it is."),
            Option("remove", help: "Remove the tag."),
        ],
        settings: ["output", "readable", "format", "index", "socket"], operandCount: 0...1, run: runTag)
}

private func runTag(_ arguments: Arguments) throws(Failure) -> ExitStatus {
    let settings = try Settings(arguments)
    let changes = arguments.options.map { $0.name }.filter { $0 != "list" }
    guard let name = arguments.operands.first else {
        if let change = changes.first { throw Failure(.usage, "--\(change) needs the name of a tag.") }
        return try listTags(settings)
    }
    if arguments.has("list") { throw Failure(.usage, "--list takes no name.") }
    if arguments.has("remove"), let other = changes.first(where: { $0 != "remove" }) {
        throw Failure(.usage, "--remove does not go with --\(other).")
    }
    var edit = TagEdit(name: name)
    edit.note = arguments.value("note")
    edit.category = arguments.value("category")
    edit.newName = arguments.value("rename")
    if let text = arguments.value("move") {
        let place: Coordinate
        do { place = try Coordinate(parsing: text) } catch { throw Failure(.usage, "--move: \(error.description)") }
        edit.newPlace = (place, Geocoder(indexPaths: settings.indexPaths).address(of: place))
    }

    // A running service may be holding the newest positions back.
    let status = try? ControlClient.ask(.flush, socket: settings.socket)
    let service = status?.journal != nil && status?.journal == Files.resolved(settings.output) ? status : nil
    let book = try tags(in: settings.output)
    let end = try JournalEnd(settings.output)
    let newest = end.history.lastPosition
    let change: Event.Kind
    let clock = KernelClock()
    var remarks: [String] = []
    if arguments.has("remove") {
        change = try edit.removing(from: book)
    } else if ["rename", "move", "edit"].contains(where: arguments.has) {
        change = try edit.changing(book)
    } else if let newest, let place = newest.place {
        let warning = try staleWarning(of: newest, in: settings.output, service: service, clock: clock)
        if let warning { remarks.append(warning) }
        change = try edit.adding(at: place, time: newest.time, isStale: warning != nil, to: book)
        if let old = book[name]?.coordinate, old != place.position.fix.coordinate {
            let place = "\(old.latitude.spelled(decimals: 8)),\(old.longitude.spelled(decimals: 8))"
            remarks.append("Moved the tag \(name.cited) here from \(place).")
        }
    } else {
        throw Failure(
            .noFix, "\(settings.output.printable) holds no fix to tag.", remedy: "Run 'pinfix start' to get one.")
    }
    let record = Record(EventClock(clock, after: newest).event(change, at: clock.now, isLive: true))

    // The service may have been given its format by a flag, and a JSON journal should stay all JSON.
    let isFormatGiven = arguments.settings.contains { $0.name == "format" }
    var lines = PendingLines()
    lines.append(record, format: isFormatGiven || newest == nil ? settings.format : end.format ?? settings.format)
    var journal = JournalSettings(path: settings.output, rotateSize: 0)
    // Only the service begins that file.
    journal.readable = settings.serviceJournal.readable.flatMap { Files.exists($0) ? $0 : nil }
    var writer = JournalWriter(journal)
    try writer.write(&lines)
    // For its hooks and its LED. The tag is stored whether it hears or not.
    if service != nil { _ = try? ControlClient.ask(.tagged, socket: settings.socket) }
    remarks.forEach(Console.warn)
    try Console.print(record.line(settings.format))
    return .done
}

/// Nil if the newest stored fix still says where the receiver is.
private func staleWarning(of fix: Event, in journal: String, service: Status?, clock: KernelClock) throws(Failure)
    -> String?
{
    let age = Age(of: fix, at: clock.moment)
    if let live = service?.position?.place?.position, service?.age?.isStale == false, let stored = fix.place?.position,
        service?.state != .lost, service?.state != .searching
    {
        // A track writes nothing while it stands, and a journal that cannot be written falls behind.
        let reach = service?.state == .paused ? live.wander : max(live.accuracy ?? Metres(0), Metres(10))
        if live.fix.coordinate.distance(to: stored.fix.coordinate) > reach { return warning(age) }
        if service?.state != .error { return nil }
    }
    var hasFailedSince = service?.state == .lost || service?.state == .error && service?.problem?.code != .journal
    if try JournalEnd(journal).history.hasFailedSinceLastPosition { hasFailedSince = true }
    return age.isStale || hasFailedSince ? warning(age) : nil
}

private func warning(_ age: Age) -> String {
    let howOld = age.duration.map { "is \($0.spelledForPeople) old" } ?? "is of unknown age"
    return "The tagged fix \(howOld), and may not be where you are: the tag is marked stale. "
        + "Tag again once there is a new fix; 'pinfix start' searches for one."
}

/// A journal that does not exist yet has none.
private func tags(in journal: String) throws(Failure) -> TagBook {
    var reader = try BackwardReader(journal)
    guard try reader.next() != nil || (try? Files.status(journal))?.kind == .regular else { return TagBook() }
    return try TagBook(journal: journal, warn: Console.warn)
}

private func listTags(_ settings: Settings) throws(Failure) -> ExitStatus {
    let all = try tags(in: settings.output).tags
    if all.isEmpty { Console.warn("\(settings.output.printable) holds no tags. Add one with 'pinfix tag NAME'.") }
    var buffer = TextBuffer()
    for tag in all {
        var record = tag.record(.add, at: tag.fixTime)
        record["action"] = nil
        record.appendFields(to: &buffer, format: settings.format)
    }
    try Console.drain(&buffer)
    return .done
}
