import Glibc
import PinfixLinux

/// Converts the files that only release 1.0.0 could read: Windows-1252, and UTF-16 with no byte order mark.
///
/// That release guessed these encodings. The upgrade repeats its guesses once, so that nothing else has to guess.
package enum EncodingUpgrade {
    /// Twice the longest line of a journal.
    private static let blockSize: Int = 131_072
    private static let pieceEnds: [UInt8] = [.lineFeed, .carriageReturn, UInt8(ascii: "\"")]

    /// Returns the path of the copy that is kept of the original, or nil if the file needed no change.
    package static func convert(_ path: String) throws(Failure) -> String? {
        guard let path = Files.resolved(path), try Files.status(path).kind == .regular else { return nil }
        let file = try File(reading: path)
        if try file.needsDecoding() { return nil }
        let utf16 = try unmarkedUTF16(in: file)
        if utf16 == nil, try isValidUTF8(file) { return nil }
        waitForLock(on: file)
        return try Files.rewriteKeepingCopy(path) { output throws(Failure) in
            let converter = Converter(from: utf16?.rawValue ?? "WINDOWS-1252")
            try forEachPiece(of: file) { piece throws(Failure) in
                // pinfix appended UTF-8 to journals that an editor had saved as Windows-1252, so a file may hold both.
                let needsNoChange = utf16 == nil && String(validating: piece, as: UTF8.self) != nil
                try output.write(needsNoChange ? piece : converter.convert(piece, isLast: false))
            }
        }
    }

    /// Release 1.0.0 took a file for UTF-16 if it began with four ASCII characters in that encoding.
    private static func unmarkedUTF16(in file: File) throws(Failure) -> ByteOrderMark? {
        let head = try file.bytes(in: 0..<8)
        guard head.count == 8 else { return nil }
        let ascii = UInt8(ascii: "\t")...UInt8(ascii: "~")
        let pairs = stride(from: 0, to: head.count, by: 2).map { (first: head[$0], second: head[$0 + 1]) }
        if pairs.allSatisfy({ ascii.contains($0.first) && $0.second == 0 }) { return .utf16LittleEndian }
        if pairs.allSatisfy({ $0.first == 0 && ascii.contains($0.second) }) { return .utf16BigEndian }
        return nil
    }

    private static func isValidUTF8(_ file: File) throws(Failure) -> Bool {
        var isValid = true
        try forEachPiece(of: file) { piece in
            if String(validating: piece, as: UTF8.self) == nil { isValid = false }
        }
        return isValid
    }

    /// The old service may still be running. It locks the journal to append, and then checks that it has not been
    /// replaced. The wait ends after 5 s, because any reader can take the lock and never release it.
    private static func waitForLock(on file: File) {
        for _ in 0..<50 where !file.descriptor.tryLock() { usleep(100_000) }
    }

    /// Splits the file into the pieces whose encoding release 1.0.0 guessed one by one: the byte order mark, and then
    /// the text up to each quote or line end.
    private static func forEachPiece(of file: File, _ take: (ArraySlice<UInt8>) throws(Failure) -> Void)
        throws(Failure)
    {
        var offset = 0
        let mark = ByteOrderMark.utf8.bytes
        if try file.bytes(in: 0..<mark.count) == mark {
            try take(mark[...])
            offset = mark.count
        }
        while case let block = try file.bytes(in: offset..<offset + blockSize), !block.isEmpty {
            var start = 0
            for end in block.indices where pieceEnds.contains(block[end]) {
                try take(block[start...end])
                start = end + 1
            }
            // What follows the last piece is read again with the next block, unless no piece ended in this one.
            if start == 0 {
                try take(block[...])
                start = block.count
            }
            offset += start
        }
    }
}
