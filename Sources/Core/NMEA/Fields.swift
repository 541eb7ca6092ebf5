/// Reads a sentence's fields in order. One that is empty, malformed or past the end reads as nil.
struct Fields {
    /// The start of the next field. It never passes the sentence's `*`.
    private var cursor: UnsafePointer<UInt8>

    @inline(__always) init(from start: UnsafePointer<UInt8>) { cursor = start }

    @inline(__always) var isAtEnd: Bool { cursor[0] == "*" }
    @inline(__always) var isAtEmptyField: Bool { cursor[0] == "," || isAtEnd }
    @inline(__always) private var word: UInt64 { UnsafeRawPointer(cursor).loadUnaligned(as: UInt64.self) }
    /// Whether more is left than the one character of a trailing id.
    @inline(__always) var hasMoreThanID: Bool { !isAtEnd && cursor[1] != "*" }

    /// Moves on to the next field, and tells whether nothing was left of this one.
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

    /// Appends the next byte to `value` if it is a digit. The callers bound the length, so wrapping does no harm.
    @inline(__always) mutating func takeDigit(into value: inout Int) -> Bool {
        let digit = Int(cursor[0]) &- 0x30
        guard UInt(bitPattern: digit) < 10 else { return false }
        value = value &* 10 &+ digit
        cursor += 1
        return true
    }

    /// Takes the next bytes if they have the `shape`, such as "00,000": the short way through the usual widths.
    @inline(__always) mutating func digits(shaped shape: StaticString) -> Digits? {
        guard let digits = Digits(word, shaped: shape) else { return nil }
        cursor += shape.utf8CodeUnitCount
        return digits
    }

    /// What `read` makes of the next fields, or last time's value if their text is the same. It must take whole fields.
    @_transparent mutating func value<Value>(
        recalling last: inout Recent<Value>, else read: (inout Fields) -> Value?
    ) -> Value? {
        let text = Block(at: cursor)
        let differences = ~(text & last.mask).lanes(equalTo: last.text)
        if !differences.hasAny {
            cursor += last.length
            return last.value
        }
        // Handing over a copy lets the cursor stay in a register.
        var rest = self
        let value = read(&rest)
        let length = rest.cursor - cursor
        // Only text that ends with a comma is sure to be the whole field next time.
        if length <= 16, !rest.isAtEnd {
            let mask = Block(firstLanes: length)
            last = Recent(text: text & mask, mask: mask, length: length, value: value)
        }
        self = rest
        return value
    }

    /// The digits after a point, in hundred-millionths.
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
        _ = isNumber && takeDigit(into: &value) && takeDigit(into: &value) && takeDigit(into: &value)
        return endField() && isNumber ? value : nil
    }

    /// Up to three digits, in a field that is an integer by the standard and has decimals on some receivers.
    @inline(__always) mutating func wholePart() -> Int? {
        var value = 0
        let isNumber = takeDigit(into: &value)
        _ = isNumber && takeDigit(into: &value) && takeDigit(into: &value)
        let hasDecimals = cursor[0] == "."
        return (endField() || hasDecimals) && isNumber ? value : nil
    }

    /// An unsigned number of up to 18 characters.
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
        return isNegative ? 0 - size : size
    }

    /// Takes the next byte if it is a letter, and returns its `code`.
    @inline(__always) mutating func takeLetter() -> UInt32? {
        guard cursor[0].isLetter else { return nil }
        cursor += 1
        return UInt32(cursor[-1] & 0xDF)
    }

    /// A field of one letter, as its `code`; 0 for anything else.
    @inline(__always) mutating func letter() -> UInt32 {
        let byte = cursor[0]
        guard byte > 0x40 else {
            skip()
            return 0
        }
        cursor += 1
        return endField() ? UInt32(byte & 0xDF) : 0
    }
}

/// The text that a field had last time, and its value. The sentences of an epoch repeat its time and its place.
struct Recent<Value> {
    /// No text matches at first, since the mask lets nothing through.
    var text: Block = Block(repeating: 1)
    var mask: Block = Block()
    var length: Int = 0
    var value: Value?
}
