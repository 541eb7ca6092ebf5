import Glibc
import PinfixText

/// A reading position in one line.
///
/// The cursor and the pieces that it returns point into the line's memory, because slicing an array costs more than
/// parsing the slice. They are valid only within `reading(_:with:)`. Every read here is checked against the line's end.
struct LineCursor {
    typealias Bytes = UnsafeBufferPointer<UInt8>

    /// A `Double` holds a decimal number of up to this many digits well enough to give the same digits back.
    static let exactDigits: Int = 15

    private let bytes: Bytes
    private var index: Int = 0

    init(_ bytes: Bytes) { self.bytes = bytes }

    @inline(__always) static func reading<Value, Failure: Error>(
        _ line: ArraySlice<UInt8>, with read: (inout LineCursor) throws(Failure) -> Value
    ) throws(Failure) -> Value {
        // Swift 6.0's withUnsafeBufferPointer does not keep the type of an error, so the error is passed as a value.
        let result: Result<Value, Failure> = line.withUnsafeBufferPointer { bytes in
            var cursor = LineCursor(bytes)
            do throws(Failure) { return .success(try read(&cursor)) } catch { return .failure(error) }
        }
        return try result.get()
    }

    var isAtEnd: Bool { index >= bytes.count }

    /// The next byte, or nil at the end of the line.
    var peek: UInt8? { isAtEnd ? nil : bytes[index] }

    /// Whether a space or the end of the line comes next.
    var isAtSeparator: Bool { peek?.isLineSpace ?? true }

    /// Whether `character` comes after `distance` more bytes.
    @inline(__always) func has(_ character: Unicode.Scalar, after distance: Int) -> Bool {
        distance < bytes.count &- index && bytes[index &+ distance] == UInt8(ascii: character)
    }

    /// Steps over `character` if it comes next, and returns whether it did.
    @inline(__always) mutating func take(_ character: Unicode.Scalar) -> Bool {
        guard has(character, after: 0) else { return false }
        index += 1
        return true
    }

    /// Steps over `literal` if it comes next, and returns whether it did.
    @inline(__always) mutating func take(literal: StaticString) -> Bool {
        let length = literal.utf8CodeUnitCount
        guard length <= bytes.count - index, let line = bytes.baseAddress,
            memcmp(line + index, literal.utf8Start, length) == 0
        else { return false }
        index += length
        return true
    }

    /// Steps over `name` and `=` if they come next, and returns whether it did.
    @inline(__always) mutating func take(key name: Bytes) -> Bool {
        guard has("=", after: name.count), let line = bytes.baseAddress, let wanted = name.baseAddress,
            line[index] == wanted[0], memcmp(line + index, wanted, name.count) == 0
        else { return false }
        index += name.count + 1
        return true
    }

    /// Returns nil if fewer than `count` bytes are left.
    @inline(__always) mutating func take(count: Int) -> Bytes? {
        guard count <= bytes.count - index else { return nil }
        index += count
        return taken(from: index - count)
    }

    @inline(__always) mutating func take(while matches: (UInt8) -> Bool) -> Bytes {
        let start = index
        var end = start
        while end < bytes.count, matches(bytes[end]) { end += 1 }
        index = end
        return taken(from: start)
    }

    @inline(__always) mutating func skipSpaces() { _ = take { $0.isLineSpace } }

    /// Reads a number such as `-47.13927`, and remembers how many decimals it has. Returns nil, and may have moved, if
    /// no such number comes next or it has more digits than a `Double` holds.
    @inline(__always) mutating func takePlainNumber<Text>() -> RecordValue<Text>? {
        let sign = take("-") ? -1 : 1
        var digits = 0
        let wholeCount = takeDigits(into: &digits)
        guard (1...Self.exactDigits).contains(wholeCount) else { return nil }
        guard take(".") else { return .integer(sign * digits) }
        let decimals = takeDigits(into: &digits)
        guard decimals > 0, wholeCount + decimals <= Self.exactDigits else { return nil }
        var scale: Double = 1
        for _ in 0..<decimals { scale *= 10 }
        return .number(Double(sign * digits) / scale, decimals: min(decimals, 9))
    }

    /// Appends the decimal digits that come next to `number`, and returns how many there were.
    ///
    /// With more than 18 digits in all, `number` overflows and the caller must not use it.
    @inline(__always) private mutating func takeDigits(into number: inout Int) -> Int {
        let start = index
        while let byte = peek, byte.isASCIIDigit {
            number = number &* 10 &+ Int(byte - UInt8(ascii: "0"))
            index += 1
        }
        return index - start
    }

    /// Reads a text in quotes, with JSON's escapes. The opening quote must come next.
    @inline(__always) mutating func takeQuotedText() throws(RecordDamage) -> String {
        let start = index
        guard take("\"") else { throw .badValue }
        let plain = take(while: Self.isPlainInQuotes)
        if take("\"") { return String(decoding: plain, as: UTF8.self) }
        while take("\\"), take(count: 1) != nil { _ = take(while: Self.isPlainInQuotes) }
        guard take("\"") else { throw .cutShort }
        return try JSON(ArraySlice(taken(from: start))).string
    }

    private static func isPlainInQuotes(_ byte: UInt8) -> Bool {
        byte != UInt8(ascii: "\"") && byte != UInt8(ascii: "\\")
    }

    @inline(__always) private func taken(from start: Int) -> Bytes {
        Bytes(start: bytes.baseAddress?.advanced(by: start), count: index - start)
    }
}

extension UInt8 {
    /// Whether the byte is a space, a tab or part of a line end.
    package var isLineSpace: Bool {
        switch self {
        case UInt8(ascii: " "), UInt8(ascii: "\t"), UInt8(ascii: "\r"), UInt8(ascii: "\n"): true
        default: false
        }
    }

    /// Whether the byte is allowed in a key, an event's name or a word that is written without quotes.
    @inline(__always) var isWordByte: Bool {
        if isBetween("a", "z") { return true }
        // The range from - to : holds the digits and - . / :
        return self == UInt8(ascii: "_") || isBetween("-", ":") || isBetween("A", "Z") || self == UInt8(ascii: "+")
    }

    @inline(__always) private func isBetween(_ first: Unicode.Scalar, _ last: Unicode.Scalar) -> Bool {
        self >= UInt8(ascii: first) && self <= UInt8(ascii: last)
    }
}
