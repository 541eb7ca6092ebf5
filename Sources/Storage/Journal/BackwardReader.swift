import Glibc
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixTextFile

/// Reads a journal's records newest first, on into its rotated files, and passes over damaged lines.
///
/// It reads only as far back as it is asked to.
package struct BackwardReader {
    private var path: String
    private var lines: BackwardLines?
    private var older: [String]

    /// A journal that does not exist has no records.
    package init(_ path: String) throws(Failure) {
        self.path = path
        // Standard output may be a file, but what it holds is not ours to read.
        let live = JournalWriter.standardStream(path) == nil ? try Self.open(path) : nil
        older = JournalFiles(path).rotated(before: live?.descriptor)
        try begin(live)
    }

    package mutating func next() throws(Failure) -> Record? {
        while let line = try nextLine() {
            if case .record(let record, _) = JournalLine(line.bytes, isEnded: line.isEnded) { return record }
        }
        return nil
    }

    mutating func nextLine() throws(Failure) -> BackwardLines.Line? {
        while true {
            if let line = try lines?.previous() {
                if line.bytes.isEmpty { continue }
                return line
            }
            guard let olderPath = older.popLast() else { return nil }
            path = olderPath
            try begin(try Self.open(path))
        }
    }

    /// The tag that has just been appended. A track may have added a few records since.
    package static func newestTag(in path: String) -> Event? {
        var reader = try? BackwardReader(path)
        for _ in 0..<32 {
            if let record = try? reader?.next(), record.name == .tag { return Event(record) }
        }
        return nil
    }

    private mutating func begin(_ file: File?) throws(Failure) {
        lines = nil
        guard let file else { return }
        lines = try BackwardLines(file)
    }

    private static func open(_ path: String) throws(Failure) -> File? {
        do throws(Failure) { return try File(reading: path, flags: O_NONBLOCK) } catch {
            if error.isMissing { return nil }
            throw error
        }
    }
}

/// The lines of one file from its end, as UTF-8. One that is over the limit comes out empty.
struct BackwardLines {
    typealias Line = (bytes: ArraySlice<UInt8>, isEnded: Bool)

    private static let blockSize: Int = 8192

    private let file: File
    let encoding: TextEncoding
    /// The file from `offset` up to the end of the line that comes next.
    private var window: [UInt8] = []
    private var offset: Int
    private var isAtLastLine: Bool = true

    init(_ file: File) throws(Failure) {
        let status = try file.status()
        if status.kind == .directory { throw Errno(EISDIR).reading(file.name) }
        self.file = file
        encoding = status.kind == .regular ? TextEncoding(markedBy: try file.bytes(in: 0..<2)[...]) : .utf8
        offset = status.kind == .regular ? status.size - status.size % encoding.width : 0
    }

    /// The first that it gives is whatever follows the last line end, which is usually nothing.
    mutating func previous() throws(Failure) -> Line? {
        if offset == 0, window.isEmpty { return nil }
        var start = window.count
        var isTooLong = false
        while true {
            while start > 0, !encoding.isLineEnd(in: window, at: start - encoding.width) { start -= encoding.width }
            if start > 0 || offset == 0 { break }
            if window.count > JournalLine.limit * encoding.width {
                window = []
                isTooLong = true
            }
            start = min(offset, Self.blockSize)
            offset -= start
            let block = try file.bytes(in: offset..<offset + start)
            // The file may have been cut since its size was taken.
            window = block + repeatElement(0, count: start - block.count) + window
        }
        let bytes = encoding.convert(Array(window[start...])[...], to: .utf8)
        window.removeLast(window.count - max(start - encoding.width, 0))
        defer { isAtLastLine = false }
        return (isTooLong || bytes.count > JournalLine.limit ? [] : bytes, !isAtLastLine)
    }
}

extension TextEncoding {
    func isLineEnd(in bytes: [UInt8], at index: Int) -> Bool {
        let low = bytes[self == .utf16BigEndian ? index + 1 : index]
        return (low == 0x0A || low == 0x0D) && (self == .utf8 || bytes[index] == 0 || bytes[index + 1] == 0)
    }
}
