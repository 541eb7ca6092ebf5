import Geo
import Glibc
import PinfixLocation

/// The two forms in which a record is written.
package enum RecordFormat: String, CaseIterable, Sendable {
    case text, json
}

/// One line of a journal: a time, an event, and a list of keys with their values.
package struct Record: Equatable, Sendable {
    package typealias Value = RecordValue<String>

    package struct Field: Equatable, Sendable {
        package let key: String
        package let value: Value
    }

    /// A field as the record stores it. Its strings are indexes into `strings`.
    ///
    /// An entry therefore holds no reference, and entries are searched, copied and freed without reference counting.
    /// That counting would otherwise be a large part of the work of reading a journal.
    struct Entry {
        /// Nil if the key is not one of the journal's keys.
        let key: Key?
        /// The index of the key's name, if `key` is nil.
        var nameIndex: Int32 = 0
        var value: RecordValue<Int>
    }

    package var time: Timestamp
    /// The event's name as a type. Nil for an event that this release does not know.
    package internal(set) var name: Event.Name?
    /// The index in `strings` of the event's name, if `name` is nil.
    private var eventIndex: Int32?
    /// In the order in which they were set or read. No key occurs twice.
    var entries: [Entry] = []
    private(set) var strings: [String] = []

    package init(time: Timestamp, event: String) {
        self.time = time
        self.event = event
    }

    init(time: Timestamp, name: Event.Name?) {
        self.time = time
        self.name = name
    }

    /// A record with no meaningful time or event. Set its keys, and write them with `appendFields`.
    package static var bare: Record { Record(time: Timestamp(date: nil, millisecondOfDay: 0), name: nil) }

    package var event: String {
        get { name?.rawValue ?? eventIndex.map { strings[Int($0)] } ?? "" }
        set {
            // Nearly every record is a position, and `Event.Name(rawValue:)` tries each name in turn.
            name = newValue == "position" ? .position : Event.Name(rawValue: newValue)
            eventIndex = name == nil ? Int32(keep(newValue)) : nil
        }
    }

    package static func == (left: Record, right: Record) -> Bool {
        left.time == right.time && left.event == right.event && left.fields == right.fields
    }

    /// The keys and their values, in the order in which they were set or read.
    package var fields: [Field] { entries.map { Field(key: name(of: $0), value: value(of: $0)) } }

    /// Setting nil removes the key, so that an unknown value is never written.
    package subscript(key: Key) -> Value? {
        get {
            guard let entry = entry(for: key) else { return nil }
            return value(of: entry)
        }
        set {
            guard let newValue else { return entries.removeAll { $0.key == key } }
            set(key, to: stored(newValue))
        }
    }

    /// The same by name, for records that are not events, such as `status`.
    package subscript(name: String) -> Value? {
        get {
            if let key = Key(rawValue: name) { return self[key] }
            return index(ofUnknownKey: name).map { value(of: entries[$0]) }
        }
        set {
            if let key = Key(rawValue: name) { self[key] = newValue } else { set(unknownKey: name, to: newValue) }
        }
    }

    /// Calls `body` for each of `keys` that the record has, in order, with the key's index in `keys` and its value.
    /// For many keys this is quicker than the subscript.
    package func forEachValue(of keys: [Key], _ body: (Int, Value) -> Void) {
        var entryIndexes = [UInt8?](repeating: nil, count: Key.caseCount)
        for (index, entry) in entries.enumerated() {
            if let key = entry.key { entryIndexes[key.ordinal] = UInt8(exactly: index) }
        }
        for (index, key) in keys.enumerated() {
            if let entryIndex = entryIndexes[key.ordinal] { body(index, value(of: entries[Int(entryIndex)])) }
        }
    }

    /// Adds a key that the record does not have yet. It skips the subscript's search for an existing field.
    @inline(__always) mutating func appendNew(_ key: Key, _ value: Value?) {
        if let value { entries.append(Entry(key: key, value: stored(value))) }
    }

    @inline(__always) mutating func set(_ key: Key, to value: RecordValue<Int>) {
        if let index = entries.firstIndex(where: { $0.key == key }) {
            entries[index].value = value
        } else {
            entries.append(Entry(key: key, value: value))
        }
    }

    /// Makes room for a usual position with the parts of its address, so that the arrays need not grow.
    mutating func reserveRoomForPlace() {
        entries.reserveCapacity(28)
        strings.reserveCapacity(16)
    }

    /// Adds a string to `strings`, and returns its index.
    mutating func keep(_ string: consuming String) -> Int {
        strings.append(string)
        return strings.count - 1
    }

    @inline(__always) mutating func stored(_ value: Value) -> RecordValue<Int> { value.mapText { keep($0) } }

    func name(of entry: Entry) -> String { entry.key?.rawValue ?? strings[Int(entry.nameIndex)] }

    @inline(__always) func value(of entry: Entry) -> Value { entry.value.mapText { strings[$0] } }

    @inline(__always) func entry(for key: Key) -> Entry? { entries.first { $0.key == key } }

    private func index(ofUnknownKey name: String) -> Int? {
        entries.firstIndex { $0.key == nil && strings[Int($0.nameIndex)] == name }
    }

    private mutating func set(unknownKey name: String, to newValue: Value?) {
        let value = newValue.map { stored($0) }
        switch (index(ofUnknownKey: name), value) {
        case (let index?, let value?): entries[index].value = value
        case (let index?, nil): entries.remove(at: index)
        case (nil, let value?): entries.append(Entry(key: nil, nameIndex: Int32(keep(name)), value: value))
        case (nil, nil): break
        }
    }
}

// Each getter returns nil if the key is missing or its value is of another type.
extension Record {
    @inline(__always) func number(in entry: Entry) -> Double? {
        switch entry.value {
        case .integer(let value): Double(value)
        case .number(let value, _): value
        case .text(let index): number(inStringAt: index)
        case .word, .flag: nil
        }
    }

    /// This case is rare. Inlined, it would slow the reading of every number.
    @inline(never) private func number(inStringAt index: Int) -> Double? { Value.text(strings[index]).asNumber }

    @inline(__always) func text(in entry: Entry) -> String? {
        switch entry.value {
        case .word(let index), .text(let index): strings[index]
        case .integer, .number, .flag: nil
        }
    }

    @inline(__always) func number(_ key: Key) -> Double? {
        guard let entry = entry(for: key) else { return nil }
        return number(in: entry)
    }

    func text(_ key: Key) -> String? {
        guard let entry = entry(for: key) else { return nil }
        return text(in: entry)
    }

    func integer(_ key: Key) -> Int? { self[key]?.asInteger }
    func seconds(_ key: Key) -> Duration? { self[key]?.asSeconds }
    func timestamp(_ key: Key) -> Timestamp? { self[key]?.asTimestamp }

    /// Also returns nil if the value is not one of the words of `Word`.
    func word<Word: RawRepresentable<String>>(_ key: Key) -> Word? { text(key).flatMap(Word.init) }

    package func number(_ name: String) -> Double? { self[name]?.asNumber }
    package func integer(_ name: String) -> Int? { self[name]?.asInteger }
    package func text(_ name: String) -> String? { self[name]?.asText }
    package func seconds(_ name: String) -> Duration? { self[name]?.asSeconds }
    package func timestamp(_ name: String) -> Timestamp? { self[name]?.asTimestamp }
}

extension Record {
    /// The record's `lat` and `lon`. Nil if either is missing or out of range.
    package var coordinate: Coordinate? {
        guard let latitude = number(.lat), let longitude = number(.lon) else { return nil }
        return Coordinate(latitude: latitude, longitude: longitude)
    }

    /// Whether the record says where the receiver was at the record's time.
    ///
    /// A tag does not, because it names an earlier fix. Nor does a visit, which is written after its place was left.
    package var locatesReceiver: Bool {
        switch name {
        case .fix, .position, .found, .paused, .resumed, .enter, .exit, .inside: coordinate != nil
        default: false
        }
    }

    /// Whether a text contains U+FFFD, the character that stands in for bytes that were not UTF-8.
    package var hasReplacedBytes: Bool {
        for entry in entries {
            // The first byte of U+FFFD is EF. Looking for that is quicker than decoding every text.
            guard case .text(let index) = entry.value, strings[index].contains(byte: 0xEF) else { continue }
            if strings[index].unicodeScalars.contains("\u{FFFD}") { return true }
        }
        return false
    }
}

extension String {
    fileprivate func contains(byte: UInt8) -> Bool {
        var contiguous = self
        return contiguous.withUTF8 { bytes in bytes.baseAddress.flatMap { memchr($0, CInt(byte), bytes.count) } != nil }
    }
}
