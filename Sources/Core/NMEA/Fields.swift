/// Reads a sentence's fields in order. One that is empty, malformed or past the end reads as nil.
struct Fields {
    /// The start of the next field. It never passes the sentence's `*`.
    var cursor: UnsafePointer<UInt8>

    init(from start: UnsafePointer<UInt8>) { cursor = start }

    var isAtEnd: Bool { cursor[0] == ASCII.star }
    /// Whether more is left than the one character of a trailing id.
    var hasMoreThanID: Bool { !isAtEnd && cursor[1] != ASCII.star }

    /// Moves on to the next field, and tells whether nothing was left of this one.
    @inline(__always) mutating func endField() -> Bool {
        if _fastPath(cursor[0] == ASCII.comma) {
            cursor += 1
            return true
        }
        if isAtEnd { return true }
        skip()
        return false
    }

    @inline(__always) mutating func skip() {
        while cursor[0] != ASCII.comma {
            if isAtEnd { return }
            cursor += 1
        }
        cursor += 1
    }

    /// Appends the next byte to `value` if it is a digit. The callers bound the length, so wrapping does no harm.
    @inline(__always) mutating func takeDigit(into value: inout Int) -> Bool {
        let digit = Int(cursor[0]) &- Int(ASCII.zero)
        guard UInt(bitPattern: digit) < 10 else { return false }
        value = value &* 10 &+ digit
        cursor += 1
        return true
    }

    /// Passes over the next field if it is empty.
    @inline(__always) mutating func skipEmpty() -> Bool {
        guard cursor[0] == ASCII.comma else { return false }
        cursor += 1
        return true
    }

    /// A whole number of up to four digits.
    @inline(__always) mutating func integer() -> Int? {
        if skipEmpty() { return nil }
        if let digits = digits(shaped: "00,") { return digits.pair(at: 0) }
        var value = 0
        guard takeDigit(into: &value) else {
            skip()
            return nil
        }
        _ = takeDigit(into: &value) && takeDigit(into: &value) && takeDigit(into: &value)
        return endField() ? value : nil
    }

    /// An unsigned number of up to 18 characters, as `units / scale`.
    @inline(__always) private mutating func scaled() -> (units: Int, scale: Int)? {
        if skipEmpty() { return nil }
        let start = cursor
        var units = 0
        var scale = 1
        while takeDigit(into: &units) {}
        if cursor[0] == ASCII.point, cursor != start || cursor[1].isDigit {
            cursor += 1
            while takeDigit(into: &units) { scale &*= 10 }
        }
        let length = cursor - start
        return endField() && length > 0 && length <= 18 ? (units, scale) : nil
    }

    @inline(__always) mutating func decimal() -> Double? {
        if let digits = digits(shaped: "0.0,") { return Double(digits.digit(at: 0) &* 10 &+ digits.digit(at: 2)) / 10 }
        guard let (units, scale) = scaled() else { return nil }
        return Double(units) / Double(scale)
    }

    @inline(__always) mutating func signedDecimal() -> Double? {
        let isNegative = cursor[0] == ASCII.minus
        if isNegative || cursor[0] == ASCII.plus { cursor += 1 }
        guard let size = decimal() else { return nil }
        return isNegative ? 0 - size : size
    }

    /// A number's whole part, for fields that are integers by the standard and decimals on some receivers.
    @inline(__always) mutating func wholePart() -> Int? {
        if skipEmpty() { return nil }
        let start = cursor
        var value = 0
        _ = takeDigit(into: &value) && takeDigit(into: &value) && takeDigit(into: &value)
        let isNumber = cursor != start
        if cursor[0] == ASCII.point { skip() } else if !endField() { return nil }
        return isNumber ? value : nil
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

    /// Whether one of the modes of GNS, a letter for each satellite system, is a measured position.
    mutating func hasMeasuredMode() -> Bool {
        var isMeasured = false
        while cursor[0].isLetter {
            switch UInt32(cursor[0] & 0xDF) {
            case code("A"), code("D"), code("P"), code("R"), code("F"): isMeasured = true
            default: break
            }
            cursor += 1
        }
        return endField() && isMeasured
    }

    /// Takes the next bytes if they have the `shape`: the short way through fields of the usual widths.
    @inline(__always) mutating func digits(shaped shape: StaticString) -> Digits? {
        guard let digits = Digits(at: cursor, shaped: shape) else { return nil }
        cursor += shape.utf8CodeUnitCount
        return digits
    }
}
