import Geo
import PinfixLinux
import PinfixRecords
import PinfixText

/// The changes that `pinfix tag` makes to one tag, as the record that states them.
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
    package func adding(_ fix: Record, to book: TagBook, at time: Timestamp) throws(Failure) -> Record {
        guard var tag = Tag(name: try Self.valid(name: name), on: fix) else {
            throw Failure(.noFix, "That record has no position to tag.")
        }
        tag.note = book[tag.name]?.note
        tag.category = book[tag.name]?.category
        return try described(tag).record(.add, at: time)
    }

    package func changing(_ book: TagBook, at time: Timestamp) throws(Failure) -> Record {
        let old = try existing(in: book)
        var tag = try described(old)
        if let newPlace { tag.move(to: newPlace.coordinate, address: newPlace.address) }
        if let newName { tag.name = try Self.valid(name: newName) }
        guard tag.name != old.name else { return tag.record(newPlace == nil ? .edit : .move, at: time) }
        guard book[tag.name] == nil else {
            throw Failure(
                .badData, "A tag is named \(tag.name.cited) already. Choose another name, or remove it first.")
        }
        return tag.record(.rename, at: time, oldName: old.name)
    }

    package func removing(from book: TagBook, at time: Timestamp) throws(Failure) -> Record {
        try existing(in: book).record(.remove, at: time)
    }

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
        guard !name.trimmed.isEmpty else { throw Failure(.usage, "A tag's name cannot be empty. Give it one.") }
        return try within(nameLimit, name, called: "name")
    }

    /// The limits keep a tag's record, with every character escaped, short enough to be read back.
    private static func within(_ limit: Int, _ text: String, called what: String) throws(Failure) -> String {
        guard text.unicodeScalars.count <= limit else {
            throw Failure(.usage, "A tag's \(what) has at most \(String(limit)) characters. Shorten it.")
        }
        return text
    }
}
