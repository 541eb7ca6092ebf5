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

    /// Appends what `spell` writes, which must be at most `room` bytes. It is the fast way to append many pieces.
    package mutating func append(room: Int, _ spell: (inout ByteWriter) -> Void) {
        withUnsafeTemporaryAllocation(of: UInt8.self, capacity: room) { memory in
            var writer = ByteWriter(memory)
            spell(&writer)
            bytes.append(contentsOf: UnsafeBufferPointer(start: memory.baseAddress, count: writer.count))
        }
    }

    /// Appends a whole number, padded with zeros to at least `width` digits.
    package mutating func append(_ number: Int, width: Int = 1) {
        append(room: ByteWriter.roomForNumber + max(width, 0)) { $0.append(number, width: width) }
    }

    /// Appends a number rounded to `decimals` places, as `ByteWriter` spells it.
    package mutating func append(_ number: Double, decimals: Int, trimmingZeros: Bool = false) {
        append(room: ByteWriter.roomForNumber) { $0.append(number, decimals: decimals, trimmingZeros: trimmingZeros) }
    }

    /// Appends `text` as a JSON string. Whatever could break a line or drive a terminal is escaped.
    package mutating func append(quoted text: String) {
        append(room: ByteWriter.room(forQuoted: text)) { $0.append(quoted: text) }
    }

    /// Appends `text` with JSON's escapes for control characters, and for quotes and backslashes if asked.
    package mutating func append(escaping text: String, quotesToo: Bool = false) {
        append(room: ByteWriter.room(forQuoted: text)) { $0.append(escaping: text, quotesToo: quotesToo) }
    }

    /// Appends the lowest `width` hexadecimal digits of `number`, in lower case.
    package mutating func append(hex number: UInt, width: Int) {
        append(room: width) { $0.append(hex: number, width: width) }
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
