import PinfixLinux
import PinfixTextFile

/// Reads a file's lines from an offset, and gives the offset of each.
///
/// It leaves out empty lines, lines that are too long to be records, and a last line that has no line end yet.
struct ForwardLines {
    private static let blockSize: Int = 16 << 10

    let inode: UInt
    private let file: File
    /// The bytes that have been read from the file and not yet given out.
    private var unread: ArraySlice<UInt8> = []
    /// The offset of `unread` in the file.
    private var offset: Int

    /// Returns nil if there is no such file.
    init?(_ path: String, from offset: Int) throws(Failure) {
        guard let file = try File.ifExists(reading: path) else { return nil }
        self.file = file
        self.offset = offset
        inode = try file.status().inode
    }

    mutating func next() throws(Failure) -> (bytes: ArraySlice<UInt8>, offset: Int)? {
        var isTooLong = false
        while true {
            if let lineEnd = unread.firstIndex(where: { $0 == .lineFeed || $0 == .carriageReturn }) {
                let line = (bytes: unread[..<lineEnd], offset: offset)
                skip(line.bytes.count + 1)
                if !isTooLong, !line.bytes.isEmpty { return line }
                isTooLong = false
                continue
            }
            if unread.count > JournalLine.limit {
                skip(unread.count)
                isTooLong = true
            }
            let start = offset + unread.count
            let block = try file.bytes(in: start..<start + Self.blockSize)
            guard !block.isEmpty else { return nil }
            unread = (Array(unread) + block)[...]
        }
    }

    private mutating func skip(_ count: Int) {
        unread.removeFirst(count)
        offset += count
    }
}
