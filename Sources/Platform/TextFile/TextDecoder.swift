/// Turns a file as editors save it into UTF-8, chunk by chunk: it drops a byte order mark and converts UTF-16.
///
/// Any other bytes pass through untouched.
package struct TextDecoder: Sendable {
    private enum Encoding { case undecided, bytes, littleEndian, bigEndian }

    /// UTF-16 without a mark is recognised by this many leading bytes of ASCII text.
    private static let sampleLength: Int = 8

    private var encoding: Encoding = .undecided
    private var held: [UInt8] = []
    private var converted: [UInt8] = []
    private var highSurrogate: UInt32?

    package init() {}

    /// Returns the UTF-8 for `chunk`, apart from a few bytes that may have to wait for the next one.
    package mutating func decode(_ chunk: ArraySlice<UInt8>) -> ArraySlice<UInt8> {
        if encoding == .bytes { return chunk }
        held.append(contentsOf: chunk)
        // A short line typed at a terminal must not wait for more.
        let isWholePlainLine = held.last == 0x0A && held.count > 1 && !held.contains(0)
        if encoding == .undecided, held.count < Self.sampleLength, !isWholePlainLine { return [] }
        return release()
    }

    /// Returns whatever still waits at the end of the input.
    package mutating func finish() -> ArraySlice<UInt8> {
        let rest = release()
        return highSurrogate.take() == nil ? rest : rest + "\u{FFFD}".utf8
    }

    private mutating func release() -> ArraySlice<UInt8> {
        if encoding == .undecided { decide() }
        converted.removeAll(keepingCapacity: true)
        if encoding == .bytes {
            swap(&held, &converted)
            return converted[...]
        }
        for index in stride(from: 0, to: held.count - 1, by: 2) {
            let first = UInt32(held[index])
            let second = UInt32(held[index + 1])
            convert(encoding == .littleEndian ? second << 8 | first : first << 8 | second)
        }
        held.removeFirst(held.count & ~1)
        return converted[...]
    }

    private mutating func decide() {
        let marks: [(bytes: [UInt8], encoding: Encoding)] = [
            ([0xEF, 0xBB, 0xBF], .bytes), ([0xFF, 0xFE], .littleEndian), ([0xFE, 0xFF], .bigEndian),
        ]
        if let mark = marks.first(where: { held.starts(with: $0.bytes) }) {
            held.removeFirst(mark.bytes.count)
            encoding = mark.encoding
        } else {
            encoding = isWideASCII(at: 0) ? .littleEndian : isWideASCII(at: 1) ? .bigEndian : .bytes
        }
    }

    private func isWideASCII(at parity: Int) -> Bool {
        held.count >= Self.sampleLength
            && (0..<Self.sampleLength).allSatisfy { $0 % 2 == parity ? (9...126).contains(held[$0]) : held[$0] == 0 }
    }

    private mutating func convert(_ unit: UInt32) {
        let high = highSurrogate
        highSurrogate = nil
        if let high, (0xDC00...0xDFFF).contains(unit) { return emit(0x10000 + (high - 0xD800) << 10 + unit - 0xDC00) }
        if let high { emit(high) }
        if (0xD800...0xDBFF).contains(unit) { highSurrogate = unit } else { emit(unit) }
    }

    private mutating func emit(_ value: UInt32) {
        UTF8.encode(Unicode.Scalar(value) ?? "\u{FFFD}") { converted.append($0) }
    }
}
