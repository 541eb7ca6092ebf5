import Geo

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
        reserveRoom(forFields: 16)
        if cursor.take("{") { try readObject(&cursor) } else { try readPairs(&cursor) }
    }

    package init(parsing line: String) throws(RecordDamage) { try self.init(parsing: Array(line.utf8)[...]) }

    /// Setting a key searches those before it, so their number is bounded.
    private static let mostKeys: Int = 256

    private mutating func readPairs(_ cursor: inout Cursor) throws(RecordDamage) {
        guard cursor.peek?.isDecimalDigit == true else { throw .notARecord }
        guard let stated = Timestamp(iso8601: cursor.take { !$0.isLineSpace }) else { throw .badTime }
        time = stated
        cursor.skipSpaces()
        event = String(decoding: cursor.take { $0.isWordByte }, as: UTF8.self)
        guard !event.isEmpty else { throw .cutShort }
        while let byte = cursor.peek {
            guard byte.isLineSpace else { throw .badValue }
            cursor.skipSpaces()
            if cursor.isAtEnd { break }
            let key = String(decoding: cursor.take { $0.isWordByte }, as: UTF8.self)
            guard !key.isEmpty, cursor.take("=") else { throw cursor.isAtEnd ? .cutShort : .badValue }
            if cursor.take("\"") {
                try store(key, .text(try cursor.restOfQuotedText()))
            } else {
                let word = cursor.take { $0 > 0x20 && $0 != UInt8(ascii: "=") }
                guard !word.isEmpty else { throw cursor.isAtEnd ? .cutShort : .badValue }
                try store(key, Self.value(ofBare: word, key: key))
            }
        }
    }

    private mutating func readObject(_ cursor: inout Cursor) throws(RecordDamage) {
        var stated: Timestamp?
        repeat {
            try cursor.expect("\"")
            let key = Self.plainKey(try cursor.restOfQuotedText())
            try cursor.expect(":")
            let value = try cursor.jsonValue()
            if key == "time" {
                stated = value?.asText.flatMap { Timestamp(iso8601: $0) }
            } else if key == "event" {
                event = value?.asText ?? ""
            } else if case .text(let text) = value, Self.holdsWord(key), Self.isWord(text) {
                try store(key, .word(text))
            } else {
                try store(key, value)
            }
            cursor.skipSpaces()
        } while cursor.take(",")
        try cursor.expect("}")
        cursor.skipSpaces()
        guard cursor.isAtEnd, Self.isWord(event) else { throw .notARecord }
        guard let stated else { throw .badTime }
        time = stated
    }

    private mutating func store(_ key: String, _ value: Value?) throws(RecordDamage) {
        guard fields.count < Self.mostKeys else { throw .notARecord }
        // As keys, these would take the place of the record's own in JSON.
        if key != "time", key != "event" { self[key] = value }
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
    private static func holdsWord(_ key: String) -> Bool {
        switch key {
        case "match", "reason", "trigger", "code", "mode", "clock", "heading_source", "boot", "action": true
        case "arrival", "departure", "fix_time": true
        default: false
        }
    }

    static func isWord(_ text: String) -> Bool {
        var contiguous = text
        return contiguous.withUTF8 { bytes in !bytes.isEmpty && bytes.allSatisfy { $0.isWordByte } }
    }

    /// Keys are written bare, so another program's key loses whatever could break a line.
    private static func plainKey(_ key: String) -> String {
        if isWord(key) { return key }
        return key.isEmpty ? "_" : String(decoding: key.utf8.map { $0.isWordByte ? $0 : 0x5F }, as: UTF8.self)
    }
}
