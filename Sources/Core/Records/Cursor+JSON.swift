import PinfixText

extension Cursor {
    mutating func expect(_ character: Unicode.Scalar) throws(RecordDamage) {
        skipSpaces()
        guard take(character) else { throw isAtEnd ? .cutShort : .notARecord }
    }

    /// Nil for `null`. An array or object, which only another program writes, is kept as its text.
    mutating func jsonValue() throws(RecordDamage) -> Record.Value? {
        skipSpaces()
        if take("\"") { return .text(try restOfQuotedText()) }
        if peek == UInt8(ascii: "[") || peek == UInt8(ascii: "{") { return .text(try nestedValue()) }
        let word = take { $0.isWordByte }
        if isAtEnd { throw .cutShort }
        if let number = Record.Value(number: word) { return number }
        switch String(decoding: word, as: UTF8.self) {
        case "true": return .flag(true)
        case "false": return .flag(false)
        case "null": return nil
        default: throw .badValue
        }
    }

    /// Reads up to and over the closing quote.
    mutating func restOfQuotedText() throws(RecordDamage) -> String {
        var text: [UInt8] = []
        while true {
            let run = take { $0 != UInt8(ascii: "\"") && $0 != UInt8(ascii: "\\") }
            if take("\"") {
                let bytes = text.isEmpty ? run : text[...] + run
                return String(savedBytes: bytes)
            }
            guard take("\\") else { throw .cutShort }
            text += run
            text += UTF8.encode(try escapedCharacter()) ?? UTF8.encodedReplacementCharacter
        }
    }

    private mutating func escapedCharacter() throws(RecordDamage) -> Unicode.Scalar {
        guard let byte = next() else { throw .cutShort }
        switch Unicode.Scalar(byte) {
        case "\"", "\\", "/": return Unicode.Scalar(byte)
        case "n": return "\n"
        case "r": return "\r"
        case "t": return "\t"
        case "b": return "\u{8}"
        case "f": return "\u{C}"
        case "u": break
        default: throw .badText
        }
        var code = try codeUnit()
        var ahead = self
        if code & 0xFC00 == 0xD800, ahead.take("\\"), ahead.take("u") {
            let low = try ahead.codeUnit()
            if low & 0xFC00 == 0xDC00 {
                let offset = (code & 0x3FF) << 10 | low & 0x3FF
                code = 0x10000 + offset
                self = ahead
            }
        }
        return Unicode.Scalar(code) ?? "\u{FFFD}"
    }

    private mutating func codeUnit() throws(RecordDamage) -> UInt32 {
        var code: UInt32 = 0
        for _ in 0..<4 {
            guard let byte = next() else { throw .cutShort }
            let letter = (byte | 0x20) &- 0x61
            guard byte.isDecimalDigit || letter < 6 else { throw .badText }
            code = code << 4 | UInt32(byte.isDecimalDigit ? byte - 0x30 : letter + 10)
        }
        return code
    }

    private mutating func nestedValue() throws(RecordDamage) -> String {
        let start = index
        var depth = 0
        repeat {
            guard let byte = next() else { throw .cutShort }
            switch Unicode.Scalar(byte) {
            case "[", "{": depth += 1
            case "]", "}": depth -= 1
            case "\"": _ = try restOfQuotedText()
            default: break
            }
        } while depth > 0
        return String(decoding: bytes[start..<index], as: UTF8.self)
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
