import Geo
import PinfixLinux
import PinfixRecords

/// A named place.
package struct Tag: Equatable, Sendable {
    /// What a tag record does. Each but `remove` states the whole tag, so none depends on an earlier record.
    package enum Action: String, Sendable {
        case add, edit, rename, move, remove
        /// Repeats a tag whose last record is about to be deleted with its rotated file.
        case keep
    }

    package var name: String
    package var coordinate: Coordinate
    /// When the receiver was there.
    package var fixTime: Timestamp
    package var accuracy: Metres?
    package var altitude: Metres?
    package var address: Address?
    package var note: String?
    package var category: String?

    /// A tag on the place that a record states, or nil if it states none.
    package init?(name: String, on record: Record) {
        guard let place = record.coordinate else { return nil }
        self.name = name
        coordinate = place
        fixTime = record.timestamp("fix_time") ?? record.time
        accuracy = record.number("accuracy_m").map(Metres.init)
        altitude = record.number("alt_m").map(Metres.init)
        address = record.address
        note = record.text("note")
        category = record.text("category")
    }

    /// A move by hand: what the receiver said of the old place no longer holds.
    package mutating func move(to place: Coordinate, address newAddress: Address) {
        coordinate = place
        address = newAddress
        accuracy = nil
        altitude = nil
    }

    package func record(_ action: Action, at time: Timestamp, oldName: String? = nil) -> Record {
        var record = Record(time: time, event: "tag")
        record["action"] = .word(action.rawValue)
        record["name"] = .text(name)
        record["old_name"] = .nonEmpty(oldName)
        guard action != .remove else { return record }
        record["note"] = .nonEmpty(note)
        record["category"] = .nonEmpty(category)
        record.add(coordinate)
        record["accuracy_m"] = .rounded(accuracy?.value, decimals: 4)
        if let address { record.add(address) }
        record["alt_m"] = .rounded(altitude?.value, decimals: 3)
        record["fix_time"] = .time(fixTime)
        return record
    }
}

extension Record {
    /// The record that tags `fix` with a name made from `time`, such as `2026-12-25-081403`. Nil if it has no place.
    package init?(tagging fix: Record, at time: Timestamp) {
        let clock = Timestamp(date: nil, millisecondOfDay: time.millisecondOfDay).iso8601.utf8.prefix(8)
            .filter { $0.isDecimalDigit }
        let name = (time.date.map { $0.iso8601 + "-" } ?? "") + String(decoding: clock, as: UTF8.self)
        guard let tag = Tag(name: name, on: fix) else { return nil }
        self = tag.record(.add, at: time)
    }
}

/// The tags that a journal's records add up to.
package struct TagBook: Sendable {
    private var byName: [String: (order: Int, tag: Tag)] = [:]
    private var added: Int = 0

    package init() {}

    /// The tags of a journal and its rotated files.
    package init(journal path: String) throws(Failure) { try read(try JournalReader(path)) }

    /// In the order in which they were added.
    package var tags: [Tag] { byName.values.sorted { $0.order < $1.order }.map { $0.tag } }

    package subscript(name: String) -> Tag? { byName[name]?.tag }

    /// Records of other events change nothing.
    package mutating func apply(_ record: Record) {
        guard record.event == "tag", let name = record.text("name") else { return }
        if record.text("action") == Tag.Action.remove.rawValue {
            byName[name] = nil
        } else if let tag = Tag(name: name, on: record) {
            let order = byName.removeValue(forKey: record.text("old_name") ?? name)?.order
            added += 1
            byName[name] = (order ?? added, tag)
        }
    }

    mutating func read(_ journal: JournalReader) throws(Failure) {
        var reader = journal
        while let entry = try reader.next(where: Self.mayBeTag) {
            if case .record(let record) = entry { apply(record) }
        }
    }

    /// Most lines of a long journal are positions, and looking for three letters is far quicker than parsing them.
    private static func mayBeTag(_ line: ArraySlice<UInt8>) -> Bool {
        var lastThree: UInt32 = 0
        for byte in line {
            lastThree = (lastThree << 8 | UInt32(byte)) & 0xFF_FFFF
            // "tag", or the "u00" of a letter that JSON has escaped.
            if lastThree == 0x74_6167 || lastThree == 0x75_3030 { return true }
        }
        return false
    }
}
