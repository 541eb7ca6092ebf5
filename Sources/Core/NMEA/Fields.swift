/// Reads a sentence's fields in order. A field that is empty, malformed or missing reads as nil.
///
/// No method checks bounds. Each stops at the sentence's `*`, and `Sentence` guarantees readable padding after that.
struct Fields {
    /// The start of the next field. It never passes the sentence's `*`.
    private var cursor: UnsafePointer<UInt8>

    @inline(__always) init(from start: UnsafePointer<UInt8>) { cursor = start }

    @inline(__always) var isAtEnd: Bool { cursor[0] == "*" }
    @inline(__always) var isAtEmptyField: Bool { cursor[0] == "," || isAtEnd }
    /// The next eight bytes.
    @inline(__always) private var word: UInt64 { UnsafeRawPointer(cursor).loadUnaligned(as: UInt64.self) }
    /// Whether at least two characters are left. A single one is the signal id that ends a GSV in NMEA 4.10.
    @inline(__always) var hasMoreThanID: Bool { !isAtEnd && cursor[1] != "*" }

    /// Moves to the next field. Returns false if this field had unread characters, which means that it was malformed.
    @inline(__always) mutating func endField() -> Bool {
        if _fastPath(take(",")) { return true }
        if isAtEnd { return true }
        skip()
        return false
    }

    @inline(__always) mutating func skip(_ count: Int = 1) {
        for _ in 0..<count {
            while !take(","), !isAtEnd { cursor += 1 }
        }
    }

    /// Takes the next byte if it is `byte`, which must not be the `*`.
    @inline(__always) mutating func take(_ byte: Unicode.Scalar) -> Bool {
        guard cursor[0] == byte else { return false }
        cursor += 1
        return true
    }

    /// Appends the next byte to `value` if it is a digit. Overflow wraps, and callers reject numbers that long.
    @inline(__always) mutating func takeDigit(into value: inout Int) -> Bool {
        let digit = Int(cursor[0]) &- Int(UInt8(ascii: "0"))
        guard UInt(bitPattern: digit) < 10 else { return false }
        value = value &* 10 &+ digit
        cursor += 1
        return true
    }

    /// Takes the next bytes if they match a pattern such as "00,000", in which "0" is any digit. Callers try this
    /// first for the usual widths of their fields, because it is much faster than reading digit by digit.
    @inline(__always) mutating func digits(shaped shape: StaticString) -> Digits? {
        guard let digits = Digits(word, shaped: shape) else { return nil }
        cursor += shape.utf8CodeUnitCount
        return digits
    }

    /// Returns the value cached in `last` if the next bytes equal the text that it was parsed from. Otherwise it calls
    /// `read`, which must consume whole fields, and caches the result.
    @_transparent mutating func value<Value>(
        recalling last: inout Recent<Value>, else read: (inout Fields) -> Value?
    ) -> Value? {
        let text = Block(at: cursor)
        let differences = ~(text & last.mask).lanes(equalTo: last.text)
        if !differences.hasAny {
            cursor += last.length
            return last.value
        }
        // Pass `read` a copy. Passing `self` would force the cursor out of its register on the fast path too.
        var rest = self
        let value = read(&rest)
        let length = rest.cursor - cursor
        // Cache only text that fits a block and ends with a comma. Without the comma, "12" would later match "123".
        if length <= 16, !rest.isAtEnd {
            let mask = Block(firstLanes: length)
            last = Recent(text: text & mask, mask: mask, length: length, value: value)
        }
        self = rest
        return value
    }

    /// Reads the digits after a decimal point, in hundred-millionths. Digits beyond the eighth are skipped.
    @inline(__always) mutating func eightDecimals() -> Int {
        let (digits, count) = Digits.leading(word)
        cursor += count
        while _slowPath(count == 8 && cursor[0].isDigit) { cursor += 1 }
        return digits.value
    }

    /// A whole number of up to four digits.
    @inline(__always) mutating func integer() -> Int? {
        var value = 0
        let isNumber = takeDigit(into: &value)
        // `&&` stops at the first byte that is no digit.
        _ = isNumber && takeDigit(into: &value) && takeDigit(into: &value) && takeDigit(into: &value)
        return endField() && isNumber ? value : nil
    }

    /// A number of up to three digits, without its decimals. Some receivers add decimals to fields that should be
    /// integers.
    @inline(__always) mutating func wholePart() -> Int? {
        var value = 0
        let isNumber = takeDigit(into: &value)
        _ = isNumber && takeDigit(into: &value) && takeDigit(into: &value)
        let hasDecimals = cursor[0] == "."
        return (endField() || hasDecimals) && isNumber ? value : nil
    }

    /// An unsigned number of up to 18 characters. A longer one could overflow.
    @inline(__always) mutating func decimal() -> Double? {
        if take(",") { return nil }
        let start = cursor
        var units = 0
        var scale = 1.0
        if takeDigit(into: &units) {
            while takeDigit(into: &units) {}
        } else if cursor[0] != "." || !cursor[1].isDigit {
            skip()
            return nil
        }
        if take(".") {
            while takeDigit(into: &units) { scale *= 10 }
        }
        let length = cursor - start
        return endField() && length <= 18 ? Double(units) / scale : nil
    }

    @inline(__always) mutating func signedDecimal() -> Double? {
        let isNegative = take("-")
        if !isNegative { _ = take("+") }
        guard let size = decimal() else { return nil }
        // `-size` would turn "-0.0" into a negative zero, which prints with its sign.
        return isNegative ? 0 - size : size
    }

    /// Takes the next byte if it is a letter, and returns the `code` of its upper case.
    @inline(__always) mutating func takeLetter() -> UInt32? {
        guard cursor[0].isLetter else { return nil }
        cursor += 1
        return UInt32(cursor[-1] & ~.lowerCaseBit)
    }

    /// Reads a field of one letter, and returns the `code` of its upper case. Returns 0 for any other field.
    @inline(__always) mutating func letter() -> UInt32 {
        let byte = cursor[0]
        guard byte >= UInt8(ascii: "A") else {
            skip()
            return 0
        }
        cursor += 1
        return endField() ? UInt32(byte & ~.lowerCaseBit) : 0
    }
}

/// A cache of one field's latest text and value. It saves parsing, since the sentences of an epoch repeat the same time
/// and place.
struct Recent<Value> {
    /// The field's text, with zeros after it. At first it matches nothing, because `mask` turns every byte into zero.
    var text: Block = Block(repeating: 1)
    var mask: Block = Block()
    var length: Int = 0
    var value: Value?
}
