import Glibc
import PinfixTextFile

/// Converts a file that only the first release could read, as it guessed at Windows-1252 and at unmarked UTF-16.
package enum EncodingUpgrade {
    /// Returns the path of the copy that is kept of the original, or nil if the file needed no change.
    package static func convert(_ path: String) throws(Errno) -> String? {
        guard let path = Files.resolved(path), try Files.status(path).kind == .regular else { return nil }
        let file = try Descriptor(path: path)
        // The old service may still run. It looks at the name again once it has the lock.
        try systemCall { flock(file.number, LOCK_EX) }
        let head = try file.bytes(in: 0..<8)[...]
        guard TextEncoding(markedBy: head) == .utf8 else { return nil }
        let wide = TextEncoding(unmarkedUTF16: head)
        var isNeeded = wide != nil
        try forEachPiece(of: file) { isNeeded = isNeeded || String(validating: $0, as: UTF8.self) == nil }
        guard isNeeded else { return nil }

        let replacement = try Replacement(of: path)
        let converter = Converter(from: wide ?? .windows1252, to: .utf8)
        try forEachPiece(of: file) { piece throws(Errno) in
            // Line by line, since pinfix went on in UTF-8 where an editor had left Windows-1252.
            let isValid = wide == nil && String(validating: piece, as: UTF8.self) != nil
            try replacement.file.write(isValid ? piece : converter.convert(piece, isLast: false))
        }
        try replacement.file.sync()
        var copy = path + ".before-utf8"
        while Files.exists(copy) { copy += "~" }
        try Files.rename(path, to: copy)
        try replacement.commit()
        return copy
    }

    /// Passes on each line with its line end. One that is too long to be read anyway comes in parts.
    private static func forEachPiece(of file: Descriptor, _ take: (ArraySlice<UInt8>) throws(Errno) -> Void)
        throws(Errno)
    {
        var offset = 0
        while case let block = try file.bytes(in: offset..<offset + 2 * JournalLine.limit), !block.isEmpty {
            var start = 0
            for end in block.indices where block[end] == 0x0A || block[end] == 0x0D {
                try take(block[start...end])
                start = end + 1
            }
            if start == 0 { try take(block[...]) }
            offset += start == 0 ? block.count : start
        }
    }
}
