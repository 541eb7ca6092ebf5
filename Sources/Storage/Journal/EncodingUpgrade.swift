import Glibc
import PinfixLinux
import PinfixTextFile

/// Converts a file that only the first release could read, as it guessed at Windows-1252 and at unmarked UTF-16.
package enum EncodingUpgrade {
    /// Returns the path of the copy that is kept of the original, or nil if the file needed no change.
    package static func convert(_ path: String) throws(Failure) -> String? {
        guard let path = Files.resolved(path), try Files.status(path).kind == .regular else { return nil }
        let file = try File(reading: path)
        let head = try file.bytes(in: 0..<8)[...]
        guard TextEncoding(markedBy: head) == .utf8 else { return nil }
        let wide = TextEncoding(unmarkedUTF16: head)
        var isNeeded = wide != nil
        try forEachPiece(of: file) { isNeeded = isNeeded || String(validating: $0, as: UTF8.self) == nil }
        guard isNeeded else { return nil }
        // The old service may still run, and looks at the name again once it has the lock. A reader may never let go.
        for _ in 0..<50 where !file.descriptor.tryLock() { usleep(100_000) }

        let replacement = try Replacement(of: path)
        let converter = Converter(from: wide ?? .windows1252, to: .utf8)
        try forEachPiece(of: file) { piece throws(Failure) in
            // Piece by piece, since pinfix went on in UTF-8 where an editor had left Windows-1252.
            let isValid = wide == nil && String(validating: piece, as: UTF8.self) != nil
            try replacement.file.write(isValid ? piece : converter.convert(piece, isLast: false))
        }
        try replacement.file.sync()
        var copy = path + ".before-utf8"
        while Files.exists(copy) { copy += "~" }
        // With a link the name is never missing. FAT has none.
        if link(path, copy) != 0 { try Files.rename(path, to: copy) }
        try replacement.commit()
        return copy
    }

    /// Passes on what the first release judged as one: a byte order mark, and the text up to each quote or line end.
    private static func forEachPiece(of file: File, _ take: (ArraySlice<UInt8>) throws(Failure) -> Void)
        throws(Failure)
    {
        var offset = 0
        while case let block = try file.bytes(in: offset..<offset + 2 * JournalLine.limit), !block.isEmpty {
            var start = 0
            let markEnd = offset == 0 && block.starts(with: [0xEF, 0xBB, 0xBF]) ? 2 : -1
            for end in block.indices
            where end == markEnd || block[end] == 0x0A || block[end] == 0x0D || block[end] == 0x22 {
                try take(block[start...end])
                start = end + 1
            }
            if start == 0 { try take(block[...]) }
            offset += start == 0 ? block.count : start
        }
    }
}
