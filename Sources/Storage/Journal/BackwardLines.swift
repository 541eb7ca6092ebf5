import PinfixLinux
import PinfixTextFile

/// Gives the lines of one file, last first. It leaves out empty lines, and those that are too long to be records.
protocol BackwardLineSource {
    /// `isEnded` is false for a last line that has no line end.
    mutating func previousLine() throws(Failure) -> (bytes: ArraySlice<UInt8>, isEnded: Bool)?
}

/// Reads a file's lines backwards from an offset, a block at a time.
struct BackwardLines: BackwardLineSource {
    struct Line {
        var bytes: ArraySlice<UInt8>
        /// Where it begins in the file.
        var offset: Int
        /// Whether its line end lies before the offset at which reading began.
        var isEnded: Bool
    }

    /// Most callers need only a line or two, so the first block is small. Each later one is twice as large.
    private static let blockSizes: ClosedRange<Int> = 2048...65536

    private let file: File
    private let end: Int
    private var blockSize: Int = blockSizes.lowerBound
    /// The bytes that have been read from the file and not yet given out. Its first index is always 0.
    private var unread: ArraySlice<UInt8> = []
    /// The offset of `unread` in the file.
    private var offset: Int

    init(_ file: File, before end: Int) {
        self.file = file
        self.end = end
        offset = end
    }

    mutating func previousLine() throws(Failure) -> (bytes: ArraySlice<UInt8>, isEnded: Bool)? {
        try previous().map { ($0.bytes, $0.isEnded) }
    }

    mutating func previous() throws(Failure) -> Line? {
        var isTooLong = false
        while offset > 0 || !unread.isEmpty {
            let lineEnd = unread.lastIndex { $0 == .lineFeed || $0 == .carriageReturn }
            if lineEnd == nil, offset > 0 {
                if unread.count > JournalLine.limit {
                    unread = []
                    isTooLong = true
                }
                try readBlock()
                continue
            }
            let bytes = unread[((lineEnd ?? -1) + 1)...]
            unread = unread[..<(lineEnd ?? 0)]
            if !isTooLong, (1...JournalLine.limit).contains(bytes.count) {
                return Line(bytes: bytes, offset: offset + bytes.startIndex, isEnded: offset + bytes.endIndex < end)
            }
            isTooLong = false
        }
        return nil
    }

    private mutating func readBlock() throws(Failure) {
        let count = min(offset, blockSize)
        offset -= count
        var block = try file.bytes(in: offset..<offset + count)
        // If the file has been shortened meanwhile, NUL bytes stand in for what is missing, and the offsets stay right.
        block += repeatElement(0, count: count - block.count)
        block += unread
        unread = block[...]
        blockSize = min(2 * blockSize, Self.blockSizes.upperBound)
    }
}

/// Gives the lines of a file that can only be decoded from its start, last first.
///
/// It reads the file through and keeps the last lines. A caller that needs more than those costs another pass.
struct DecodedBackwardLines: BackwardLineSource {
    private static let mostBytesKept: Int = 2 << 20

    private let path: String
    private var kept: [(line: Line, isEnded: Bool)] = []
    /// How many lines come before those that were kept. It is not known until the first pass.
    private var earlierLineCount: Int = .max

    init(_ path: String) { self.path = path }

    mutating func previousLine() throws(Failure) -> (bytes: ArraySlice<UInt8>, isEnded: Bool)? {
        if kept.isEmpty, earlierLineCount > 0 { try readThrough() }
        return kept.popLast().map { ($0.line.bytes, $0.isEnded) }
    }

    private mutating func readThrough() throws(Failure) {
        var reader = LineReader(try InputFile(path), lineLimit: JournalLine.limit)
        var byteCount = 0
        while var line = try reader.next(), line.number <= earlierLineCount {
            guard !line.isCut, !line.bytes.isEmpty else { continue }
            // A slice would keep its whole chunk in memory.
            line.bytes = Array(line.bytes)[...]
            kept.append((line, !reader.hasEnded))
            byteCount += line.bytes.count
            if byteCount > Self.mostBytesKept {
                kept.removeFirst(kept.count / 2)
                byteCount = kept.reduce(0) { $0 + $1.line.bytes.count }
            }
        }
        earlierLineCount = (kept.first?.line.number ?? 1) - 1
    }
}
