/// Writes numbers and strings into a block of memory of fixed size, which `TextBuffer.append(room:_:)` provides.
///
/// Writing past the end of the block traps. Callers work out the size that they need from `roomForNumber` and
/// `room(forQuoted:)`.
@usableFromInline package struct ByteWriter {
    /// The most bytes that a number takes, unless it is padded to a greater width.
    package static let roomForNumber: Int = 24

    /// The most bytes that `text` takes in quotes. An escape such as `\u001b` makes six bytes of one.
    @inlinable package static func room(forQuoted text: String) -> Int { 6 * text.utf8.count + 2 }

    @usableFromInline let memory: UnsafeMutableBufferPointer<UInt8>
    @usableFromInline var count: Int = 0

    init(_ memory: UnsafeMutableBufferPointer<UInt8>) { self.memory = memory }

    @inlinable package mutating func append(ascii character: Unicode.Scalar) {
        memory[claim(1)] = UInt8(truncatingIfNeeded: character.value)
    }

    package mutating func append(_ text: String) {
        var contiguous = text
        contiguous.withUTF8 { source in
            guard let target = memory.baseAddress, let start = source.baseAddress else { return }
            (target + claim(source.count)).update(from: start, count: source.count)
        }
    }

    /// Appends a literal, such as an XML tag. Its length is known when compiling, so this is far cheaper than a String.
    @inlinable @inline(__always) package mutating func append(markup: StaticString) {
        guard let target = memory.baseAddress else { return }
        let length = markup.utf8CodeUnitCount
        (target + claim(length)).update(from: markup.utf8Start, count: length)
    }

    /// Appends a whole number, padded with zeros to at least `width` digits.
    package mutating func append(_ number: Int, width: Int = 1) {
        if number < 0 { append(ascii: "-") }
        append(digitsOf: number.magnitude, width: width, decimals: 0)
    }

    /// Appends a number rounded to `decimals` places (9 at most), never with an exponent or as "-0".
    ///
    /// NaN is written as 0, and a huge number is clamped to 19 digits.
    package mutating func append(_ number: Double, decimals: Int, trimmingZeros: Bool = false) {
        let decimal = ScaledDecimal(number, decimals: decimals, trimmingZeros: trimmingZeros)
        if decimal.digits < 0 { append(ascii: "-") }
        append(digitsOf: decimal.digits.magnitude, width: decimal.places + 1, decimals: decimal.places)
    }

    /// Appends `text` as a JSON string. Line breaks and the characters that a terminal would act on are escaped.
    package mutating func append(quoted text: String) {
        append(ascii: "\"")
        append(escaping: text, quotesToo: true)
        append(ascii: "\"")
    }

    mutating func append(escaping text: String, quotesToo: Bool) {
        // Most texts need no escape, and can be copied without decoding their characters.
        guard text.containsByte(where: Self.mayBeginEscapedCharacter) else { return append(text) }
        for scalar in text.unicodeScalars {
            switch scalar {
            case "\"" where quotesToo: append("\\\"")
            case "\\" where quotesToo: append("\\\\")
            case "\n": append("\\n")
            case "\r": append("\\r")
            case "\t": append("\\t")
            // Control characters, Unicode's line separators, and the marks that change the direction of the text.
            case "\0"..."\u{1F}", "\u{7F}"..."\u{9F}", "\u{2028}"..."\u{202E}", "\u{2066}"..."\u{2069}":
                let hex = String(scalar.value, radix: 16)
                append("\\u" + String(repeating: "0", count: 4 - hex.utf8.count) + hex)
            default: UTF8.encode(scalar) { memory[claim(1)] = $0 }
            }
        }
    }

    @inline(__always) private static func mayBeginEscapedCharacter(_ byte: UInt8) -> Bool {
        let isPrintableASCII = byte >= UInt8(ascii: " ") && byte <= UInt8(ascii: "~")
        if isPrintableASCII { return byte == UInt8(ascii: "\"") || byte == UInt8(ascii: "\\") }
        // In UTF-8, U+0080 to U+009F begin with C2, and U+2028 to U+2069 begin with E2.
        return Unicode.Scalar(byte).isASCII || byte == 0xC2 || byte == 0xE2
    }

    /// Appends at least `width` digits of `number`, with a decimal point before the last `decimals` of them.
    private mutating func append(digitsOf number: UInt, width: Int, decimals: Int) {
        let mostDigits = 19
        var digitCount = 1
        var limit: UInt = 10
        while digitCount < mostDigits, number >= limit {
            digitCount &+= 1
            limit &*= 10
        }
        let pointLength = decimals > 0 ? 1 : 0
        let start = claim(max(digitCount, width) + pointLength)
        let target = memory
        // Division gives the last digit first, so the digits are filled in from the end.
        var index = count
        var rest = number
        func fill(downTo end: Int) {
            while index > end {
                index &-= 1
                target[index] = UInt8(ascii: "0") &+ UInt8(truncatingIfNeeded: rest % 10)
                rest /= 10
            }
        }
        if decimals > 0 {
            fill(downTo: index - decimals)
            index -= 1
            target[index] = UInt8(ascii: ".")
        }
        fill(downTo: start)
    }

    /// Reserves the next `length` bytes, and returns the index of the first. Every write goes through this bounds
    /// check.
    @inlinable mutating func claim(_ length: Int) -> Int {
        precondition(length <= memory.count &- count, "too little room was asked for")
        count &+= length
        return count &- length
    }
}
