import Geo
import Geocoder
import PinfixControl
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
        "tag", summary: "Name the newest fix, or list and change the tags",
        usage: [
            "NAME [--note TEXT] [--category WORD]", "NAME --rename NEW | --move LAT,LON | --edit | --remove",
            "[--list]",
        ],
        details: """
            Each change is appended to the journal as a record: by the service if it is running, and otherwise by this \
            command. Put -- before a name that starts with a dash.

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
        settings: ["journal", "readable", "format", "index", "socket"],
        leading: ["note", "list", "rename", "remove"], operandCount: 0...1, run: runTag)
}

private func runTag(_ arguments: Arguments) throws(Failure) -> ExitStatus {
    let settings = try Settings(arguments, despiteMistakes: Console.warn)
    let changes = arguments.options.map { $0.name }.filter { $0 != "list" }
    guard let name = arguments.operands.first else {
        if let change = changes.first { throw Failure(.usage, "--\(change) needs the name of a tag.") }
        return try listTags(settings)
    }
    if arguments.has("list") { throw Failure(.usage, "--list takes no name.") }
    if arguments.has("remove"), let other = changes.first(where: { $0 != "remove" }) {
        throw Failure(.usage, "--remove does not go with --\(other).")
    }
    let edit = try TagEdit(name: name, arguments, settings)
    let book = try settings.tagBook(warn: Console.warn)
    let isFormatGiven = arguments.settings.contains { $0.name == "format" }
    let tagger = Tagger(settings, format: isFormatGiven ? settings.format : nil)
    let stored: StoredTag
    if arguments.has("remove") {
        stored = try tagger.store(try edit.removing(from: book))
    } else if ["rename", "move", "edit"].contains(where: arguments.has) {
        stored = try tagger.store(try edit.changing(book))
    } else {
        // A name that is in use moves to the new place, and keeps its note and category.
        let old = book[name]
        stored = try tagger.add(
            TagRequest(name: name, note: edit.note ?? old?.note, category: edit.category ?? old?.category))
        remark(on: stored, replacing: old)
    }
    try Console.print(Record(stored.event).line(settings.format))
    return .done
}

extension TagEdit {
    fileprivate init(name: String, _ arguments: Arguments, _ settings: Settings) throws(Failure) {
        self.init(name: name)
        note = arguments.value("note")
        category = arguments.value("category")
        newName = arguments.value("rename")
        guard let text = arguments.value("move") else { return }
        let place: Coordinate
        do { place = try Coordinate(parsing: text) } catch { throw Failure(.usage, "--move: \(error.description)") }
        newPlace = (place, Geocoder(indexPaths: settings.indexPaths).address(of: place))
    }
}

/// Says if a new tag is on a stale fix, and where it was before if it has moved.
private func remark(on stored: StoredTag, replacing old: Tag?) {
    if let warning = stored.staleWarning {
        Console.warn(warning + " Tag again once there is a new fix; 'pinfix start' searches for one.")
    }
    if let old, old.coordinate != stored.tag?.coordinate {
        let place = "\(old.coordinate.latitude.spelled(decimals: 8)),\(old.coordinate.longitude.spelled(decimals: 8))"
        Console.warn("Moved the tag \(old.name.cited) here from \(place).")
    }
}

private func listTags(_ settings: Settings) throws(Failure) -> ExitStatus {
    let all = try settings.tagBook(warn: Console.warn).tags
    if all.isEmpty { Console.warn("\(settings.output.printable) holds no tags. Add one with 'pinfix tag NAME'.") }
    var buffer = TextBuffer()
    for tag in all {
        var record = tag.record(.add, at: tag.fixTime)
        record[.action] = nil
        record.appendFields(to: &buffer, format: settings.format)
    }
    try Console.drain(&buffer)
    return .done
}
