import Geo
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText
import PinfixTextFile

/// The tags that a journal's records add up to.
package struct TagBook: Sendable {
    /// Each with the count of changes at which it was added, and at which it was last stated.
    private var byName: [String: (order: Int, stated: Int, tag: Tag)] = [:]
    private var changes: Int = 0
    /// Lines that were tags until an editor spoilt them. They are someone's notes, so they are never dropped.
    private var spoilt: [(line: DamagedLine, bytes: [UInt8])] = []

    package init() {}

    /// The tags of a journal and its rotated files. `warn` hears of tags that are spoilt, or whose text is not UTF-8.
    package init(journal path: String, warn: (String) -> Void = { _ in }) throws(Failure) {
        var reader = try JournalReader(path)
        _ = try read(&reader, until: nil)
        if let problem = reader.encodingProblem { warn(problem) }
        for (line, _) in spoilt {
            let place = "line \(String(line.number)) of \(line.file.printable)"
            warn("The tag on \(place) cannot be read: \(line.damage.explanation). Mend that line, or delete it.")
        }
    }

    /// In the order in which they were added, or carried out of a pruned file.
    package var tags: [Tag] { tags(unchangedSince: self) }

    var isEmpty: Bool { byName.isEmpty && spoilt.isEmpty }

    package subscript(name: String) -> Tag? { byName[name]?.tag }

    /// Those that no record has stated since this book was `earlier`.
    func tags(unchangedSince earlier: TagBook) -> [Tag] {
        byName.values.filter { $0.stated <= earlier.changes }.sorted { $0.order < $1.order }.map { $0.tag }
    }

    /// Those that have not come again since this book was `earlier`.
    func spoiltLines(onlyIn earlier: TagBook) -> [[UInt8]] {
        var seen = Set(spoilt.dropFirst(earlier.spoilt.count).map { $0.bytes })
        return earlier.spoilt.map { $0.bytes }.filter { seen.insert($0).inserted }
    }

    /// Returns false for a record that states no tag, which changes nothing.
    @discardableResult
    package mutating func apply(_ record: Record) -> Bool {
        guard record.name == .tag, case .tag(let tag, let action, let oldName)? = Event(record)?.kind else {
            return false
        }
        let order = byName.removeValue(forKey: action == .remove ? tag.name : oldName ?? tag.name)?.order
        changes += 1
        if action != .remove { byName[tag.name] = (order ?? changes, changes, tag) }
        return true
    }

    /// Returns false if the monotonic clock reached `deadline` first. Reading can then go on later.
    mutating func read(_ reader: inout JournalReader, until deadline: Duration?) throws(Failure) -> Bool {
        while let line = try reader.nextLine() {
            if Self.mayBeTag(line.bytes) {
                switch reader.entry(for: line) {
                case .record(let record)? where record.name == .tag && !apply(record):
                    let damage: RecordDamage = record.coordinate == nil ? .noPosition : .badValue
                    spoilt.append((reader.damaged(line, by: damage), Array(line.bytes)))
                case .damaged(let damaged)? where Self.isAboutTag(line.bytes):
                    spoilt.append((damaged, Array(line.bytes)))
                default: break
                }
            }
            if let deadline, line.number % 64 == 0, Clocks.monotonic >= deadline { return false }
        }
        return true
    }

    /// Whether a line is a tag's record, or was one. In both forms the event is among the first words.
    static func isAboutTag(_ line: ArraySlice<UInt8>) -> Bool {
        if case .record(let record, _) = JournalLine(line, isEnded: true) { return record.name == .tag }
        return line.prefix(80).split { !(0x61...0x7A).contains($0) }.contains { $0.elementsEqual("tag".utf8) }
    }

    /// Most lines of a long journal are positions, and looking for three letters is far quicker than parsing them.
    static func mayBeTag(_ line: ArraySlice<UInt8>) -> Bool {
        var lastThree: UInt32 = 0
        for byte in line {
            lastThree = (lastThree << 8 | UInt32(byte)) & 0xFF_FFFF
            // "tag", or the "u00" of a letter that JSON has escaped.
            if lastThree == 0x74_6167 || lastThree == 0x75_3030 { return true }
        }
        return false
    }
}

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
