import Geo
import PinfixLocation
import PinfixText

extension Record {
    /// Storing a key searches the keys before it, so this limit keeps a damaged line from taking long.
    private static let mostKeys: Int = 256

    /// Reads one line in either form. Keys that this release does not know are kept.
    package init(parsing line: ArraySlice<UInt8>) throws(RecordDamage) {
        self = .bare
        reserveRoomForPlace()
        try LineCursor.reading(line) { cursor throws(RecordDamage) in
            cursor.skipSpaces()
            if cursor.peek == UInt8(ascii: "{") { return try readJSON(line) }
            try readTimeAndEvent(&cursor)
            try readFields(cursor)
        }
    }

    package init(parsing line: String) throws(RecordDamage) { try self.init(parsing: ArraySlice(line.utf8)) }

    /// Reads a line of `key=value` pairs with no time and no event, as `appendFields` writes it in the text form.
    package init(parsingFields line: ArraySlice<UInt8>) throws(RecordDamage) {
        self = .bare
        try LineCursor.reading(line) { cursor throws(RecordDamage) in try readFields(cursor) }
    }

    package init(parsingFields line: String) throws(RecordDamage) {
        try self.init(parsingFields: ArraySlice(line.utf8))
    }

    /// If a key occurs twice in a line, its last value counts. If not `mayRepeat`, no earlier one is looked for.
    @inline(__always) private mutating func store(_ value: RecordValue<Int>, for key: Key, mayRepeat: Bool)
        throws(RecordDamage)
    {
        guard entries.count < Self.mostKeys else { throw .notARecord }
        if mayRepeat { set(key, to: value) } else { entries.append(Entry(key: key, value: value)) }
    }

    private mutating func store(_ value: Value, forUnknownKey name: String) throws(RecordDamage) {
        guard entries.count < Self.mostKeys else { throw .notARecord }
        // In JSON, a field named `time` or `event` would clash with the record's own time and event.
        if name != "time", name != "event" { self[name] = value }
    }

    /// Whether `text` can be written without quotes in the text form.
    static func isWord(_ text: String) -> Bool {
        var contiguous = text
        return contiguous.withUTF8 { bytes in !bytes.isEmpty && bytes.allSatisfy { $0.isWordByte } }
    }
}

// The text form.
extension Record {
    private mutating func readTimeAndEvent(_ cursor: inout LineCursor) throws(RecordDamage) {
        guard cursor.peek?.isASCIIDigit == true else { throw .notARecord }
        guard let stated = Timestamp(iso8601: cursor.take { $0 > UInt8(ascii: " ") }) else { throw .badTime }
        time = stated
        cursor.skipSpaces()
        // Nearly every record is a position, and that can be seen without making a string.
        if cursor.take(literal: "position ") {
            name = .position
            return
        }
        let word = cursor.take { $0.isWordByte }
        guard !word.isEmpty else { throw .cutShort }
        event = String(decoding: word, as: UTF8.self)
        guard cursor.isAtSeparator else { throw .badValue }
    }

    private mutating func readFields(_ start: LineCursor) throws(RecordDamage) {
        var cursor = start
        var keys = KeyFinder()
        cursor.skipSpaces()
        while !cursor.isAtEnd {
            if let key = keys.key(where: { cursor.take(key: $0) }) {
                try store(try readValue(&cursor, of: key), for: key, mayRepeat: !keys.isInOrder)
            } else {
                cursor = try readUnknownField(cursor)
            }
            guard cursor.isAtSeparator else { throw .badValue }
            cursor.skipSpaces()
        }
    }

    /// Returns the cursor after the field.
    private mutating func readUnknownField(_ start: LineCursor) throws(RecordDamage) -> LineCursor {
        var cursor = start
        let name = cursor.take { $0.isWordByte }
        guard !name.isEmpty, cursor.take("=") else { throw cursor.isAtEnd ? .cutShort : .badValue }
        let value = try readValue(&cursor, of: nil)
        try store(value.mapText { strings[$0] }, forUnknownKey: String(decoding: name, as: UTF8.self))
        return cursor
    }

    /// Most values are plain numbers, so that is tried first.
    @inline(__always)
    private mutating func readValue(
        _ cursor: inout LineCursor, of key: Key?
    ) throws(RecordDamage) -> RecordValue<Int> {
        // A boot's identifier is hexadecimal, so it can look like a number by chance.
        let mayBeNumber = key != .boot
        var ahead = cursor
        if mayBeNumber, let number: RecordValue<Int> = ahead.takePlainNumber(), ahead.isAtSeparator {
            cursor = ahead
            return number
        }
        // The call gets a copy, so that the caller's cursor can stay in registers.
        var copy = cursor
        let value = try readOtherValue(&copy, mayBeNumber: mayBeNumber)
        cursor = copy
        return value
    }

    /// Reads a quoted text, a flag, a word, or a number with an exponent or very many digits.
    private mutating func readOtherValue(
        _ cursor: inout LineCursor, mayBeNumber: Bool
    ) throws(RecordDamage) -> RecordValue<Int> {
        if cursor.peek == UInt8(ascii: "\"") { return .text(keep(try cursor.takeQuotedText())) }
        let word = cursor.take { $0 > UInt8(ascii: " ") && $0 != UInt8(ascii: "=") }
        guard !word.isEmpty else { throw cursor.isAtEnd ? .cutShort : .badValue }
        if mayBeNumber, word.last?.isASCIIDigit == true, let number = RecordValue<Int>(number: word) { return number }
        let text = String(decoding: word, as: UTF8.self)
        // Comparing two different strings is slow, so the length is tested first.
        if word.count <= "yes".utf8.count, text == "yes" || text == "no" { return .flag(text == "yes") }
        // Decoding changes the length if it replaces bytes that are not UTF-8. `hasReplacedBytes` looks only in texts.
        return text.utf8.count == word.count ? .word(keep(text)) : .text(keep(text))
    }
}

// The JSON form.
extension Record {
    private mutating func readJSON(_ line: ArraySlice<UInt8>) throws(RecordDamage) {
        var statedTime: Timestamp?
        var keys = KeyFinder()
        try JSON(line).forEachMember { name, value throws(RecordDamage) in
            guard var value else { return }
            var name = name
            let key = name.withUTF8 { bytes in keys.key { $0.count == bytes.count && $0.elementsEqual(bytes) } }
            if let key {
                if key.holdsWord, case .text(let text) = value, Self.isWord(text) { value = .word(text) }
                try store(stored(value), for: key, mayRepeat: !keys.isInOrder)
            } else if name == "time" {
                statedTime = value.asTimestamp
            } else if name == "event" {
                event = value.asText ?? ""
            } else {
                try store(value, forUnknownKey: Self.writableKey(name))
            }
        }
        guard Self.isWord(event) else { throw .notARecord }
        guard let statedTime else { throw .badTime }
        time = statedTime
    }

    /// Keys are written without escapes. So in a key from another program, `_` replaces each byte that would need one.
    private static func writableKey(_ name: String) -> String {
        guard !name.isEmpty else { return "_" }
        return String(decoding: name.utf8.map { $0.isWordByte ? $0 : UInt8(ascii: "_") }, as: UTF8.self)
    }
}
