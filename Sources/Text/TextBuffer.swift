/// UTF-8 on its way out, with the number and string spellings that records use.
package struct TextBuffer: Sendable {
    package private(set) var bytes: [UInt8] = []

    package init() {}

    package var string: String { String(decoding: bytes, as: UTF8.self) }

    /// Empties the buffer and keeps its memory.
    package mutating func removeAll() { bytes.removeAll(keepingCapacity: true) }

    package mutating func append(ascii character: Unicode.Scalar) {
        bytes.append(UInt8(truncatingIfNeeded: character.value))
    }

    package mutating func append(_ text: String) { bytes.append(contentsOf: text.utf8) }

    package mutating func append(bytes more: ArraySlice<UInt8>) { bytes.append(contentsOf: more) }

    /// Appends a whole number, padded with zeros to at least `width` digits.
    package mutating func append(_ number: Int, width: Int = 1) {
        if number < 0 { append(ascii: "-") }
        append(digitsOf: number.magnitude, width: width)
    }

    /// Appends a number rounded to `decimals` places (9 at most), never with an exponent or as "-0".
    ///
    /// What has no such spelling is clamped: NaN to 0, and huge numbers to 18 digits.
    package mutating func append(_ number: Double, decimals: Int, trimmingZeros: Bool = false) {
        var places: Int = min(max(decimals, 0), 9)
        var scale: UInt = 1
        for _ in 0..<places { scale *= 10 }
        var scaled: UInt = number.isNaN ? 0 : UInt(min((abs(number) * Double(scale)).rounded(), 1e18))
        while trimmingZeros, places > 0, scaled % 10 == 0 {
            scaled /= 10
            scale /= 10
            places -= 1
        }
        if number < 0, scaled > 0 { append(ascii: "-") }
        append(digitsOf: scaled / scale, width: 1)
        guard places > 0 else { return }
        append(ascii: ".")
        append(digitsOf: scaled % scale, width: places)
    }

    /// Appends `text` as a JSON string. Whatever could break a line or drive a terminal is escaped.
    package mutating func append(quoted text: String) {
        append(ascii: "\"")
        append(escaping: text, quotesToo: true)
        append(ascii: "\"")
    }

    /// Appends `text` with JSON's escapes for control characters, and for quotes and backslashes if asked.
    package mutating func append(escaping text: String, quotesToo: Bool = false) {
        let isPlain: Bool = text.utf8.allSatisfy {
            $0 >= 0x20 && $0 != 0x22 && $0 != 0x5C && $0 != 0x7F && $0 != 0xC2 && $0 != 0xE2
        }
        if isPlain { return append(text) }
        for scalar in text.unicodeScalars {
            switch scalar {
            case "\"" where quotesToo: append("\\\"")
            case "\\" where quotesToo: append("\\\\")
            case "\n": append("\\n")
            case "\r": append("\\r")
            case "\t": append("\\t")
            // C0 and C1 controls, line separators, and the overrides that reorder what follows them.
            case "\0"..."\u{1F}", "\u{7F}"..."\u{9F}", "\u{2028}"..."\u{202E}", "\u{2066}"..."\u{2069}":
                append("\\u")
                append(hex: UInt(scalar.value), width: 4)
            default: UTF8.encode(scalar) { bytes.append($0) }
            }
        }
    }

    /// Appends the lowest `width` hexadecimal digits of `number`, in lower case.
    package mutating func append(hex number: UInt, width: Int) {
        for place in (0..<width).reversed() {
            let digit: UInt8 = UInt8((number >> (4 * place)) & 15)
            bytes.append(digit < 10 ? digit + 0x30 : digit + 0x57)
        }
    }

    private mutating func append(digitsOf number: UInt, width: Int) {
        let start: Int = bytes.count
        var rest: UInt = number
        repeat {
            bytes.append(UInt8(rest % 10) + 0x30)
            rest /= 10
        } while rest > 0 || bytes.count - start < width
        var low: Int = start
        var high: Int = bytes.count - 1
        while low < high {
            bytes.swapAt(low, high)
            low += 1
            high -= 1
        }
    }
}

extension Double {
    /// The number for a message: at most `decimals` places, with no trailing zeros.
    package func spelled(decimals: Int) -> String {
        var buffer: TextBuffer = TextBuffer()
        buffer.append(self, decimals: decimals, trimmingZeros: true)
        return buffer.string
    }
}
