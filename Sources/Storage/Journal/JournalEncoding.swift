import PinfixLinux
import PinfixTextFile

/// How a journal file spells its characters. pinfix writes UTF-8, but an editor may have saved it as UTF-16 since.
enum JournalEncoding {
    case utf8, utf16LittleEndian, utf16BigEndian

    init(of file: Descriptor) throws(Errno) {
        let head = try file.bytes(in: 0..<8)
        // The forward reader's decoder decides, so that all who read or write the file agree.
        var decoder = TextDecoder()
        if head.first == 0xEF || decoder.decode(head[...]) + decoder.finish() == head[...] {
            self = .utf8
        } else {
            self = head.first == 0xFE || head.first == 0 ? .utf16BigEndian : .utf16LittleEndian
        }
    }

    /// The bytes in one code unit.
    var width: Int { self == .utf8 ? 1 : 2 }

    func isLineEnd(in bytes: [UInt8], at index: Int) -> Bool {
        let low = bytes[self == .utf16BigEndian ? index + 1 : index]
        return (low == 0x0A || low == 0x0D) && (self == .utf8 || bytes[index] == 0 || bytes[index + 1] == 0)
    }

    func encode(_ text: ArraySlice<UInt8>) -> ArraySlice<UInt8> {
        if self == .utf8 { return text }
        let units = String(decoding: text, as: UTF8.self).utf16.map {
            self == .utf16BigEndian ? $0.byteSwapped : $0
        }
        return units.flatMap { [UInt8($0 & 0xFF), UInt8($0 >> 8)] }[...]
    }

    func decode(_ bytes: ArraySlice<UInt8>) -> ArraySlice<UInt8> {
        if self == .utf8 { return bytes }
        var decoder = TextDecoder()
        let mark: ArraySlice<UInt8> = self == .utf16BigEndian ? [0xFE, 0xFF] : [0xFF, 0xFE]
        return decoder.decode(mark + bytes) + decoder.finish()
    }
}

extension Descriptor {
    /// Fewer bytes than asked for if the file ends first.
    func bytes(in range: Range<Int>) throws(Errno) -> [UInt8] {
        var buffer = [UInt8](repeating: 0, count: range.count)
        guard !range.isEmpty, case .bytes(let count) = try read(into: &buffer, at: range.lowerBound) else { return [] }
        buffer.removeLast(range.count - count)
        return buffer
    }
}
