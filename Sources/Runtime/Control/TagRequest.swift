import Geo
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText

/// A wish to tag the place where the receiver is. It comes from the button, or from `pinfix tag NAME`.
package struct TagRequest: Equatable, Sendable {
    private static let keys: [String] = ["name", "note", "category"]

    /// With no name, the tag is named from the time, such as `2026-12-25-081403`.
    package var name: String?
    package var note: String?
    package var category: String?

    package init(name: String? = nil, note: String? = nil, category: String? = nil) {
        self.name = name
        self.note = note
        self.category = category
    }

    /// Makes the tag that puts this name on `fix` at the time `now`.
    package func tag(on fix: Event, isStale: Bool, at now: Timestamp) throws(Failure) -> Event.Kind {
        guard let place = fix.place else { throw Self.noFix }
        var edit = TagEdit(name: name ?? Self.name(for: now))
        edit.note = note
        edit.category = category
        return try edit.adding(at: place, time: fix.time, isStale: isStale)
    }

    package static let noFix: Failure = Failure(
        .noFix, "There is no fix to tag yet.", remedy: "Run 'pinfix start' to get one.")

    private static func name(for time: Timestamp) -> String {
        var name = TextBuffer()
        if let (year, month, day) = time.date?.parts {
            for part in [year, month, day] {
                name.append(part, width: 2)
                name.append("-")
            }
        }
        let seconds = Int(time.millisecondOfDay) / 1000
        for part in [seconds / 3600, seconds / 60 % 60, seconds % 60] { name.append(part, width: 2) }
        return name.string
    }
}

// The request's form on the control socket.
extension TagRequest {
    var arguments: Record {
        var record = Record.bare
        record["name"] = name.map(Record.Value.text)
        record["note"] = note.map(Record.Value.text)
        record["category"] = category.map(Record.Value.text)
        return record
    }

    init(parsing arguments: ArraySlice<UInt8>) throws(Failure) {
        let remedy = "Send name, note or category, each in quotes, as in: tag name=\"camp\""
        guard let record = try? Record(parsingFields: arguments) else {
            throw Failure(.usage, "The arguments of 'tag' are not key=value pairs.", remedy: remedy)
        }
        self.init(name: record.text("name"), note: record.text("note"), category: record.text("category"))
        // An unknown key, or a number where a text belongs, must not be dropped without a word.
        guard Self.keys.compactMap(record.text).count == record.fields.count else {
            throw Failure(.usage, "An argument of 'tag' is unknown, or is not a text.", remedy: remedy)
        }
    }
}

/// A change to the tags that has been stored in the journal.
package struct StoredTag: Equatable, Sendable {
    package var event: Event
    /// How old the tagged fix was, for a new tag.
    package var fixAge: Age?

    package init(_ event: Event, fixAge: Age? = nil) {
        self.event = event
        self.fixAge = fixAge
    }

    /// What to tell the user if the tag was put on a fix that was no longer current.
    package var staleWarning: String? {
        guard tag?.isStale == true else { return nil }
        let howOld = (fixAge?.spelledForPeople).map { "is \($0) old" } ?? "is of unknown age"
        return "The tagged fix \(howOld), and may not be where you are: the tag is marked stale."
    }

    package var tag: Tag? {
        if case .tag(let tag, _, _) = event.kind { tag } else { nil }
    }
}
