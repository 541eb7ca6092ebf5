import PinfixText

/// A line of a boot file with its line end, so that the file can be put together again byte for byte.
struct SavedLine {
    static let byteOrderMark: [UInt8] = [0xEF, 0xBB, 0xBF]

    var bytes: [UInt8]

    /// Without the line end, outer spaces and any byte order mark.
    var text: String { String(decoding: bytes, as: UTF8.self).trimmed }
    var isEnded: Bool { bytes.last == 0x0A || bytes.last == 0x0D }
}

extension [UInt8] {
    var savedLines: [SavedLine] {
        var lines: [SavedLine] = []
        var start = 0
        for (index, byte) in enumerated() {
            let isLast = index + 1 == count
            guard isLast || byte == 0x0A || byte == 0x0D && self[index + 1] != 0x0A else { continue }
            lines.append(SavedLine(bytes: Array(self[start...index])))
            start = index + 1
        }
        return lines
    }
}
