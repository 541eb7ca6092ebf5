import Glibc
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixTextFile

/// Reads a journal's records newest first, on into its rotated files, and passes over damaged lines.
///
/// It reads only as far back as it is asked to.
package struct BackwardReader {
    /// The form of the record that `next` gave last.
    package private(set) var format: RecordFormat = .text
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
        while true {
            guard let line = try lines?.previous() else {
                guard let olderPath = older.popLast() else { return nil }
                path = olderPath
                try begin(try Self.open(path))
                continue
            }
            if case .record(let record, let form) = JournalLine(line.bytes, isEnded: line.isEnded) {
                format = form
                return record
            }
        }
    }

    /// The newest record that says where the receiver was.
    package mutating func nextPosition() throws(Failure) -> Record? {
        while let record = try next() {
            if record.locatesReceiver { return record }
        }
        return nil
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

/// What the end of the journal says about the run before this one.
///
/// The journal is the only store, so nothing can disagree with it after a power cut.
package struct RestoredState {
    /// How far back to look. Years of failed searches must not slow the start.
    private static let mostRecords: Int = 2000
    /// These are counted apart: a boat that swings at anchor writes thousands a day, and no position.
    private static let mostHeadings: Int = 100_000

    package private(set) var wasTracking: Bool = false
    package private(set) var lastPosition: Event?

    /// `next` gives the journal's records, newest first.
    package init(next: () -> Record?) {
        var verdict: Bool?
        var records = 0
        var headings = 0
        while records < Self.mostRecords, headings < Self.mostHeadings {
            guard verdict == nil || lastPosition == nil, let record = next() else { break }
            if record.name == .heading { headings += 1 } else { records += 1 }
            verdict = verdict ?? Self.showsTracking(record)
            if lastPosition == nil, record.locatesReceiver { lastPosition = Event(record) }
        }
        wasTracking = verdict ?? false
    }

    package init(journal path: String) {
        var reader = try? BackwardReader(path)
        self.init { try? reader?.next() }
    }

    private static func showsTracking(_ record: Record) -> Bool? {
        switch record.name {
        case .tracking, .position, .lost, .found, .paused, .resumed, .visit, .heading: true
        case .searching, .fix, .stopped: false
        case .error, .enter, .exit, .inside, .tag, .warning, .alarm, .silenced, .cleared, nil: nil
        }
    }
}
