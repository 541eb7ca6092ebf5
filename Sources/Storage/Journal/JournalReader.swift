import Geo
import PinfixLinux
import PinfixRecords
import PinfixText
import PinfixTextFile

/// Where a line is, for a message.
package struct LinePlace: Equatable, Sendable {
    package enum Position: Equatable, Sendable {
        /// Counted from 1.
        case number(Int)
        /// The time of the last record up to that line. A reader that starts in mid-file cannot know a line's number.
        case near(Timestamp)
    }

    package var file: String
    package var position: Position

    /// "line 7 of fixes.log".
    var spelled: String {
        switch position {
        case .number(let number): "line \(String(number)) of \(file.printable)"
        case .near(let time): "a line of \(file.printable) near the record of \(time.iso8601)"
        }
    }
}

/// A line that is not a record.
package struct DamagedLine: Equatable, Sendable {
    package var place: LinePlace
    package var damage: RecordDamage

    package var message: String { "Skipped \(place.spelled): \(damage.explanation)." }
}

/// Reads a journal from its oldest rotated file to its last line, in bounded memory.
package struct JournalReader {
    package enum Entry: Equatable, Sendable {
        case record(Record)
        case damaged(DamagedLine)
    }

    /// The files that are read, oldest first.
    package let paths: [String]
    /// A message that names the first line so far which is not UTF-8.
    package private(set) var encodingProblem: String?
    private var packedWarning: String?
    private var waiting: WaitingRecords = .none
    private var unopened: ArraySlice<String>
    private var live: InputFile?
    private var search: JournalSearch?
    private var lines: LineReader?
    /// The time of the last record that was read, if reading began in the middle of the open file. Otherwise nil.
    private var timeAfterSeek: Timestamp?
    /// The total size of the files that `search` has been through.
    private var searchedBytes: Int = 0
    /// The offset at which reading went on after `search` last skipped something, counted through all the files.
    private var offsetAfterSkip: Int = 0

    /// `-` is standard input. A journal that has rotated files needs no live file.
    ///
    /// With `start`, most of the records before that time are skipped unread. The reader gives the last position or
    /// heading before `start`, if there is one, and every record from there on. It may give some earlier records too,
    /// with gaps between them, so the caller must still check each time.
    ///
    /// If `waiting` belongs to this journal, its records come last, and the journal then needs no file at all.
    package init(_ path: String, from start: Timestamp? = nil, waiting: WaitingRecords = .none) throws(Failure) {
        guard path != "-" else {
            self.init(files: [], live: try InputFile(path))
            return
        }
        let files = JournalFiles(path)
        let ownWaiting = waiting.belonging(to: path)
        let needsNoLiveFile = !Files.exists(path) && (files.hasOldFiles || !ownWaiting.isEmpty)
        let live = needsNoLiveFile ? nil : try InputFile(path)
        self.init(files: files.rotated(before: live?.descriptor), live: live)
        packedWarning = files.packedWarning
        self.waiting = ownWaiting
        search = JournalSearch(for: start, in: paths)
    }

    /// Reads every record from about `offset` on, with no gaps. The offset counts through all the journal's files.
    package init(_ path: String, fromOffset offset: Int, waiting: WaitingRecords = .none) throws(Failure) {
        try self.init(path, waiting: waiting)
        var rest = offset
        while let oldest = unopened.first, let size = try? Files.status(oldest).size, size <= rest {
            rest -= size
            unopened.removeFirst()
        }
        guard rest > 0, let file = try openNextFile() else { return }
        timeAfterSeek = try JournalSearch.seek(in: file, toLandmarkBefore: rest)?.time
        lines = LineReader(file, lineLimit: JournalLine.limit)
    }

    /// An offset for `init(_:fromOffset:)` that is shortly before the first position at or after `start`.
    ///
    /// It is 0 for a journal that cannot be searched, such as a pipe, which is then not opened.
    package static func offset(before start: Timestamp, in path: String) throws(Failure) -> Int {
        guard path != "-", JournalSearch(for: start, in: JournalFiles(path).rotated + [path]) != nil else { return 0 }
        var reader = try JournalReader(path, from: start)
        while reader.search != nil, try reader.next() != nil {}
        return reader.offsetAfterSkip
    }

    /// Reads just these files.
    init(files: [String], live: InputFile? = nil) {
        self.live = live
        unopened = files[...]
        paths = files + (live.map { [$0.path] } ?? [])
    }

    /// What the reader has left out, added or could not decode so far, apart from damaged lines. Show them after reading.
    package var warnings: [String] {
        [packedWarning, encodingProblem, waiting.warning(areIncluded: true)].compactMap { $0 }
    }

    package mutating func next() throws(Failure) -> Entry? {
        while let line = try nextLine() {
            if !waiting.isEmpty { waiting.leaveOut(stored: line.bytes) }
            if let entry = entry(for: line) { return entry }
        }
        return waiting.next().map { .record($0) }
    }

    /// Reads a journal up to its first `encodingProblem`. It is for backward readers, which cannot number a line.
    package static func findEncodingProblem(in path: String) -> String? {
        guard (try? Files.status(path))?.kind == .regular, var reader = try? JournalReader(path) else { return nil }
        while reader.encodingProblem == nil, (try? reader.next()) != nil {}
        return reader.encodingProblem
    }

    /// Returns the next line unparsed. Pass it to `entry(for:)` before asking for another.
    mutating func nextLine() throws(Failure) -> Line? {
        while true {
            if let line = try lines?.next() {
                // A file in an encoding that pinfix does not read may have no record at all, but it has NUL bytes.
                if line.number == 1, line.bytes.contains(0) { checkEncoding(of: line) }
                return line
            }
            guard let file = try openNextFile() else { return nil }
            try skipEarlyRecords(in: file)
            lines = LineReader(file, lineLimit: JournalLine.limit)
        }
    }

    /// Returns nil for a blank line or a comment.
    mutating func entry(for line: Line) -> Entry? {
        guard !line.isCut else { return .damaged(damaged(line, by: .tooLong)) }
        switch JournalLine(line.bytes, isEnded: lines?.hasEnded == false) {
        case .blank:
            return nil
        case .record(let record, _):
            if timeAfterSeek != nil { timeAfterSeek = record.time }
            if search?.isEnded(by: record) == true { search = nil }
            if encodingProblem == nil, record.hasReplacedBytes { checkEncoding(of: line) }
            return .record(record)
        case .damaged(let damage):
            return .damaged(damaged(line, by: damage))
        }
    }

    func damaged(_ line: Line, by damage: RecordDamage) -> DamagedLine {
        DamagedLine(place: place(of: line), damage: damage)
    }

    private func place(of line: Line) -> LinePlace {
        LinePlace(file: lines?.file.name ?? "", position: timeAfterSeek.map { .near($0) } ?? .number(line.number))
    }

    private mutating func checkEncoding(of line: Line) {
        guard encodingProblem == nil, !line.isUTF8 else { return }
        let place = place(of: line).spelled
        encodingProblem = "\(place.prefix(1).uppercased())\(place.dropFirst()) is not UTF-8. \(Line.remedyForNotUTF8)"
    }

    private mutating func skipEarlyRecords(in file: InputFile) throws(Failure) {
        timeAfterSeek = nil
        guard let search else { return }
        if let landmark = try search.seek(in: file) {
            timeAfterSeek = landmark.time
            offsetAfterSkip = searchedBytes + landmark.offset
        }
        searchedBytes += try File(file.descriptor, name: file.name).status().size
    }

    private mutating func openNextFile() throws(Failure) -> InputFile? {
        // The service may have deleted an old file since it was listed.
        while let path = unopened.popFirst() {
            if Files.exists(path) { return try InputFile(path) }
        }
        return live.take()
    }
}
