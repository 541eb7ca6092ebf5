import Geo
import PinfixHistory
import PinfixLinux
import PinfixLocation
import PinfixText

/// A user's request to add, change or remove one tag. Its methods check it, and return the event to store.
package struct TagEdit {
    package var name: String
    /// Nil leaves the note or the category as it is, and an empty text clears it.
    package var note: String?
    package var category: String?
    package var newName: String?
    package var newPlace: (coordinate: Coordinate, address: Address)?

    /// In characters. The limits keep a tag's line short enough to read back, even with every character escaped.
    package static let nameLimit: Int = 200
    package static let noteLimit: Int = 2000

    package init(name: String) { self.name = name }

    /// Adds the tag at `place`, where the receiver was at `time`.
    package func adding(at place: Place, time: Timestamp, isStale: Bool) throws(Failure) -> Event.Kind {
        var tag = Tag(name: try Self.valid(name: name), on: place, at: time)
        tag.isStale = isStale
        return .tag(try applyingTexts(to: tag), .add)
    }

    /// Edits, moves or renames a tag that exists.
    package func changing(_ book: TagBook) throws(Failure) -> Event.Kind {
        let old = try existing(in: book)
        var tag = try applyingTexts(to: old)
        if let newPlace {
            tag.coordinate = newPlace.coordinate
            tag.address = newPlace.address
            // The receiver measured these at the old place.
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

    /// Throws if the tag's name, note or category could not have been given to `pinfix tag`.
    package static func check(_ tag: Tag) throws(Failure) {
        var edit = TagEdit(name: try valid(name: tag.name))
        edit.note = tag.note
        edit.category = tag.category
        _ = try edit.applyingTexts(to: tag)
    }

    private func existing(in book: TagBook) throws(Failure) -> Tag {
        if let tag = book[name] { return tag }
        let names = book.tags.map { $0.name }
        let nearest = name.nearestSpelling(among: names.map { $0.asciiLowercased })
        let hint = names.first { $0.asciiLowercased == nearest }.map { " Did you mean \($0.cited)?" } ?? ""
        throw Failure(.badData, "No tag is named \(name.cited).\(hint)", remedy: "'pinfix tag --list' shows them all.")
    }

    private func applyingTexts(to original: Tag) throws(Failure) -> Tag {
        var tag = original
        if let note { tag.note = try Self.checked(note, called: "note", limit: Self.noteLimit) }
        if let category { tag.category = try Self.checked(category, called: "category", limit: Self.nameLimit) }
        return tag
    }

    private static func valid(name: String) throws(Failure) -> String {
        guard !name.trimmed.isEmpty else {
            throw Failure(.usage, "A tag's name cannot be empty.", remedy: "Give it one.")
        }
        return try checked(name, called: "name", limit: nameLimit)
    }

    private static func checked(_ text: String, called what: String, limit: Int) throws(Failure) -> String {
        guard text.unicodeScalars.count <= limit else {
            throw Failure(.usage, "A tag's \(what) has at most \(String(limit)) characters.", remedy: "Shorten it.")
        }
        return text
    }
}
