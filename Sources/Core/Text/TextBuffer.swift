/// A growing buffer of UTF-8 output. It writes numbers and quoted strings the way that records have them.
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

    /// Appends what `write` writes, which must be at most `room` bytes. For many small pieces this is faster than
    /// appending each, because the buffer grows only once.
    package mutating func append(room: Int, _ write: (inout ByteWriter) -> Void) {
        withUnsafeTemporaryAllocation(of: UInt8.self, capacity: room) { memory in
            var writer = ByteWriter(memory)
            write(&writer)
            bytes.append(contentsOf: UnsafeBufferPointer(start: memory.baseAddress, count: writer.count))
        }
    }

    /// Appends a whole number, padded with zeros to at least `width` digits.
    package mutating func append(_ number: Int, width: Int = 1) {
        append(room: ByteWriter.roomForNumber + max(width, 0)) { $0.append(number, width: width) }
    }

    /// Appends a number rounded to `decimals` places (9 at most), never with an exponent or as "-0".
    package mutating func append(_ number: Double, decimals: Int, trimmingZeros: Bool = false) {
        append(room: ByteWriter.roomForNumber) { $0.append(number, decimals: decimals, trimmingZeros: trimmingZeros) }
    }

    /// Appends `text` as a JSON string. Line breaks and the characters that a terminal would act on are escaped.
    package mutating func append(quoted text: String) {
        append(room: ByteWriter.room(forQuoted: text)) { $0.append(quoted: text) }
    }

    /// Appends `text` with JSON's escapes for control characters, and for quotes and backslashes if asked.
    package mutating func append(escaping text: String, quotesToo: Bool = false) {
        append(room: ByteWriter.room(forQuoted: text)) { $0.append(escaping: text, quotesToo: quotesToo) }
    }
}

extension Double {
    /// The number for a message: at most `decimals` places, with no trailing zeros.
    package func spelled(decimals: Int) -> String {
        var buffer = TextBuffer()
        buffer.append(self, decimals: decimals, trimmingZeros: true)
        return buffer.string
    }
}
