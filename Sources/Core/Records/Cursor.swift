/// A reading position in one line.
struct Cursor {
    let bytes: ArraySlice<UInt8>
    var index: Int

    init(_ bytes: ArraySlice<UInt8>) {
        self.bytes = bytes
        index = bytes.startIndex
    }

    var isAtEnd: Bool { index >= bytes.endIndex }

    var peek: UInt8? { isAtEnd ? nil : bytes[index] }

    mutating func next() -> UInt8? {
        guard let byte = peek else { return nil }
        index += 1
        return byte
    }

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

    /// The number that exactly `count` decimal digits spell.
    mutating func digits(_ count: Int) -> Int? {
        var value = 0
        for _ in 0..<count {
            guard let byte = next(), byte.isDecimalDigit else { return nil }
            value = value * 10 + Int(byte - 0x30)
        }
        return value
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
