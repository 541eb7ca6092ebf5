import Geo
import PinfixText

/// Why a line is not a record.
package enum RecordDamage: Error, Equatable, Sendable {
    case notARecord, badTime, cutShort, badText, badValue, noPosition, zeros, tooLong

    package var explanation: String {
        switch self {
        case .notARecord: "it is not a pinfix record"
        case .badTime: "its time is missing or not valid"
        case .cutShort: "it is cut short"
        case .badText: "a quoted text in it has a bad escape"
        case .badValue: "a key in it has no valid value"
        case .noPosition: "its lat and lon are missing or out of range"
        case .zeros: "it holds only NUL bytes, as a power cut can leave them"
        case .tooLong: "it is longer than 64 KiB"
        }
    }
}

extension Record {
    /// Reads one line in either form, keeping keys that it does not know.
    package init(parsing line: ArraySlice<UInt8>) throws(RecordDamage) {
        var cursor = Cursor(line)
        cursor.skipSpaces()
        self = .bare
        fields.reserveCapacity(28)
        if cursor.peek == UInt8(ascii: "{") { try readObject(line) } else { try readPairs(&cursor) }
    }

    package init(parsing line: String) throws(RecordDamage) { try self.init(parsing: Array(line.utf8)[...]) }

    /// Reads a line of `key=value` pairs with no time and no event, as `appendFields` writes it in the text form.
    package init(parsingFields line: ArraySlice<UInt8>) throws(RecordDamage) {
        var cursor = Cursor(line)
        self = .bare
        try readFields(&cursor)
    }

    package init(parsingFields line: String) throws(RecordDamage) {
        try self.init(parsingFields: ArraySlice(line.utf8))
    }

    /// Setting a key searches those before it, so their number is bounded.
    private static let mostKeys: Int = 256

    private mutating func readPairs(_ cursor: inout Cursor) throws(RecordDamage) {
        guard cursor.peek?.isDecimalDigit == true else { throw .notARecord }
        guard let stated = Timestamp(iso8601: cursor.take { !$0.isLineSpace }) else { throw .badTime }
        time = stated
        cursor.skipSpaces()
        event = String(decoding: cursor.take { $0.isWordByte }, as: UTF8.self)
        guard !event.isEmpty else { throw .cutShort }
        guard cursor.peek?.isLineSpace != false else { throw .badValue }
        try readFields(&cursor)
    }

    private mutating func readFields(_ cursor: inout Cursor) throws(RecordDamage) {
        while true {
            cursor.skipSpaces()
            if cursor.isAtEnd { break }
            let key = String(decoding: cursor.take { $0.isWordByte }, as: UTF8.self)
            guard !key.isEmpty, cursor.take("=") else { throw cursor.isAtEnd ? .cutShort : .badValue }
            if cursor.peek == UInt8(ascii: "\"") {
                try store(key, .text(try cursor.quotedText()))
            } else {
                let word = cursor.take { $0 > 0x20 && $0 != UInt8(ascii: "=") }
                guard !word.isEmpty else { throw cursor.isAtEnd ? .cutShort : .badValue }
                try store(key, Self.value(ofBare: word, key: key))
            }
            guard cursor.peek?.isLineSpace != false else { throw .badValue }
        }
    }

    private mutating func readObject(_ line: ArraySlice<UInt8>) throws(RecordDamage) {
        var stated: Timestamp?
        var hasOddKey = false
        try JSON(line).forEachMember { key, value throws(RecordDamage) in
            var value = value
            if case .text(let text) = value {
                if key == "time" { stated = Timestamp(iso8601: text) } else if key == "event" { event = text }
                if Self.holdsWord(key), Self.isWord(text) { value = .word(text) }
            }
            // json-c gives no key twice, but two odd ones may become the same.
            hasOddKey = hasOddKey || !Self.isWord(key)
            try store(hasOddKey ? Self.plainKey(key) : key, value, isNew: !hasOddKey)
        }
        guard Self.isWord(event) else { throw .notARecord }
        guard let stated else { throw .badTime }
        time = stated
    }

    private mutating func store(_ key: String, _ value: Value?, isNew: Bool = false) throws(RecordDamage) {
        guard fields.count < Self.mostKeys else { throw .notARecord }
        // As keys, these would take the place of the record's own in JSON.
        guard key != "time", key != "event" else { return }
        if isNew { appendNew(key, value) } else { self[key] = value }
    }

    private static func value(ofBare word: ArraySlice<UInt8>, key: String) -> Value {
        // A boot's identifier can be all digits.
        if key != "boot", let number = Value(number: word) { return number }
        switch String(decoding: word, as: UTF8.self) {
        case "yes": return .flag(true)
        case "no": return .flag(false)
        case let text: return .word(text)
        }
    }

    /// JSON does not tell a word from a text, but the key does.
    private static func holdsWord(_ key: String) -> Bool { wordKeys.contains { Field.isSame($0, key) } }

    private static let wordKeys: [String] = [
        "match", "reason", "trigger", "code", "mode", "clock", "heading_source", "boot", "action", "arrival",
        "departure", "fix_time",
    ]

    static func isWord(_ text: String) -> Bool {
        var contiguous = text
        return contiguous.withUTF8 { bytes in !bytes.isEmpty && bytes.allSatisfy { $0.isWordByte } }
    }

    /// Keys are written bare, so another program's key loses whatever could break a line.
    private static func plainKey(_ key: String) -> String {
        key.isEmpty ? "_" : String(decoding: key.utf8.map { $0.isWordByte ? $0 : 0x5F }, as: UTF8.self)
    }
}

extension Record.Value {
    /// A finite decimal number, remembering how many decimals it had.
    init?(number word: ArraySlice<UInt8>) {
        var cursor = Cursor(word)
        let sign = cursor.take("-") ? -1 : 1
        let whole = cursor.take { $0.isDecimalDigit }
        let hasPoint = cursor.take(".")
        let fraction = cursor.take { $0.isDecimalDigit }
        guard !whole.isEmpty, hasPoint == !fraction.isEmpty else { return nil }
        if cursor.isAtEnd, whole.count + fraction.count <= 15 {
            var digits = 0
            var scale: Double = 1
            for byte in whole { digits = digits * 10 + Int(byte - 0x30) }
            for byte in fraction {
                digits = digits * 10 + Int(byte - 0x30)
                scale *= 10
            }
            let value = Double(sign * digits) / scale
            self = hasPoint ? .number(value, decimals: min(fraction.count, 9)) : .integer(sign * digits)
            return
        }
        let text = String(decoding: word, as: UTF8.self)
        if let integer = Int(text) {
            self = .integer(integer)
            return
        }
        guard cursor.isAtEnd || cursor.take("e") || cursor.take("E"), let value = Double(text), abs(value) < 1e15 else {
            return nil
        }
        // Only 15 digits are sure to come back from a Double as they went in.
        let decimals = 15 - String(Int(abs(value))).utf8.count
        self.init(ScaledDecimal(value, decimals: decimals, trimmingZeros: true))
    }
}

/// A reading position in one line.
private struct Cursor {
    let bytes: ArraySlice<UInt8>
    var index: Int

    init(_ bytes: ArraySlice<UInt8>) {
        self.bytes = bytes
        index = bytes.startIndex
    }

    var isAtEnd: Bool { index >= bytes.endIndex }

    var peek: UInt8? { isAtEnd ? nil : bytes[index] }

    /// Steps over `character` if it comes next.
    mutating func take(_ character: Unicode.Scalar) -> Bool {
        guard peek == UInt8(truncatingIfNeeded: character.value) else { return false }
        index += 1
        return true
    }

    @inline(__always) mutating func take(while matches: (UInt8) -> Bool) -> ArraySlice<UInt8> {
        let start = index
        while index < bytes.endIndex, matches(bytes[index]) { index += 1 }
        return bytes[start..<index]
    }

    /// A text in quotes, with JSON's escapes.
    mutating func quotedText() throws(RecordDamage) -> String {
        let start = index
        var hasEscape = false
        index += 1
        while let byte = peek, byte != UInt8(ascii: "\"") {
            if byte == UInt8(ascii: "\\") { hasEscape = true }
            index += byte == UInt8(ascii: "\\") ? 2 : 1
        }
        guard take("\"") else { throw .cutShort }
        if hasEscape { return try JSON(bytes[start..<index]).string }
        return String(decoding: bytes[start + 1..<index - 1], as: UTF8.self)
    }

    mutating func skipSpaces() {
        while index < bytes.endIndex, bytes[index].isLineSpace { index += 1 }
    }
}

extension UInt8 {
    package var isDecimalDigit: Bool { self &- 0x30 < 10 }

    package var isLineSpace: Bool { self == 0x20 || self == 0x09 || self == 0x0D || self == 0x0A }

    /// Whether the byte may stand in a key or a bare word: letters, digits and `_+-.:/`.
    var isWordByte: Bool { (self | 0x20) &- 0x61 < 26 || self &- 0x2D < 14 || self == 0x5F || self == 0x2B }
}
