import Geo
import PinfixHistory
import PinfixLinux
import PinfixLocation
import PinfixText

/// The changes that `pinfix tag` makes to one tag, as the event that states them.
package struct TagEdit {
    package var name: String
    /// An empty note or category clears it.
    package var note: String?
    package var category: String?
    package var newName: String?
    package var newPlace: (coordinate: Coordinate, address: Address)?

    package static let nameLimit: Int = 200
    package static let noteLimit: Int = 2000

    package init(name: String) { self.name = name }

    /// Puts the name on `fix`. A tag that has the name already moves there, and keeps its note and category.
    package func adding(at place: Place, time: Timestamp, isStale: Bool = false, to book: TagBook) throws(Failure)
        -> Event.Kind
    {
        var tag = Tag(name: try Self.valid(name: name), on: place, at: time)
        tag.isStale = isStale
        tag.note = book[tag.name]?.note
        tag.category = book[tag.name]?.category
        return .tag(try described(tag), .add)
    }

    package func changing(_ book: TagBook) throws(Failure) -> Event.Kind {
        let old = try existing(in: book)
        var tag = try described(old)
        if let newPlace {
            tag.coordinate = newPlace.coordinate
            tag.address = newPlace.address
            // What the receiver said of the old place no longer holds.
            tag.accuracy = nil
            tag.altitude = nil
            tag.isStale = false
        }
        if let newName { tag.name = try Self.valid(name: newName) }
        guard tag.name != old.name else { return .tag(tag, newPlace == nil ? .edit : .move) }
        guard book[tag.name] == nil else {
            throw Failure(
                .badData, "A tag is named \(tag.name.cited) already.",
                remedy: "Choose another name, or remove it first.")
        }
        return .tag(tag, .rename, oldName: old.name)
    }

    package func removing(from book: TagBook) throws(Failure) -> Event.Kind { .tag(try existing(in: book), .remove) }

    private func existing(in book: TagBook) throws(Failure) -> Tag {
        if let tag = book[name] { return tag }
        let names = book.tags.map { $0.name }
        let nearest = name.nearestSpelling(among: names.map { $0.asciiLowercased })
        let hint = names.first { $0.asciiLowercased == nearest }.map { " Did you mean \($0.cited)?" } ?? ""
        throw Failure(.badData, "No tag is named \(name.cited).\(hint) 'pinfix tag --list' shows them all.")
    }

    private func described(_ original: Tag) throws(Failure) -> Tag {
        var tag = original
        if let note { tag.note = try Self.within(Self.noteLimit, note, called: "note") }
        if let category { tag.category = try Self.within(Self.nameLimit, category, called: "category") }
        return tag
    }

    private static func valid(name: String) throws(Failure) -> String {
        guard !name.trimmed.isEmpty else {
            throw Failure(.usage, "A tag's name cannot be empty.", remedy: "Give it one.")
        }
        return try within(nameLimit, name, called: "name")
    }

    /// The limits keep a tag's record, with every character escaped, short enough to be read back.
    private static func within(_ limit: Int, _ text: String, called what: String) throws(Failure) -> String {
        guard text.unicodeScalars.count <= limit else {
            throw Failure(.usage, "A tag's \(what) has at most \(String(limit)) characters.", remedy: "Shorten it.")
        }
        return text
    }
}
