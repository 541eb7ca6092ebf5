import PinfixHistory
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixTextFile

/// Finds the tags in a journal's lines, and the lines of tags that an editor has damaged.
struct TagScan {
    /// Reading the clock costs more than a line does, so it is read once in this many lines.
    private static let linesPerClockReading: Int = 64
    /// In both forms, the event's name lies within this many bytes of the start of a line.
    private static let roomForEventName: Int = 80

    private(set) var book: TagBook = TagBook()
    /// Lines about tags that cannot be read. They hold someone's notes, so pruning keeps them as they are.
    private(set) var damaged: [(line: DamagedLine, bytes: [UInt8])] = []

    var isEmpty: Bool { book.isEmpty && damaged.isEmpty }

    /// Returns false if the monotonic clock reached `deadline` before the end. Call it again to go on.
    @discardableResult
    mutating func read(_ reader: inout JournalReader, until deadline: Duration? = nil) throws(Failure) -> Bool {
        while let line = try reader.nextLine() {
            if Self.mayBeTag(line.bytes) { add(line, from: &reader) }
            if let deadline, line.number % Self.linesPerClockReading == 0, Clocks.monotonic >= deadline { return false }
        }
        return true
    }

    /// The damaged lines of `earlier`, an earlier copy of this scan, that have not been read again since.
    func damagedLines(onlyIn earlier: TagScan) -> [[UInt8]] {
        var seen = Set(damaged.dropFirst(earlier.damaged.count).map { $0.bytes })
        return earlier.damaged.map { $0.bytes }.filter { seen.insert($0).inserted }
    }

    /// Whether a line is the record of a tag, or was one before it was damaged.
    static func isAboutTag(_ line: ArraySlice<UInt8>) -> Bool {
        guard mayBeTag(line) else { return false }
        if case .record(let record, _) = JournalLine(line, isEnded: true) { return record.name == .tag }
        let letters = UInt8(ascii: "a")...UInt8(ascii: "z")
        let words = line.prefix(roomForEventName).split { !letters.contains($0) }
        return words.contains { $0.elementsEqual("tag".utf8) }
    }

    /// A quick test that spares most lines from being parsed. JSON may write any letter of "tag" as an escape.
    private static func mayBeTag(_ line: ArraySlice<UInt8>) -> Bool {
        line.contains(text: "tag") || line.contains(byte: UInt8(ascii: "\\"))
    }

    private mutating func add(_ line: Line, from reader: inout JournalReader) {
        switch reader.entry(for: line) {
        case .record(let record)? where record.name == .tag:
            if let event = Event(record) { return book.add(event) }
            let damage: RecordDamage = record.coordinate == nil ? .noPosition : .badValue
            damaged.append((reader.damaged(line, by: damage), Array(line.bytes)))
        case .damaged(let damagedLine)? where Self.isAboutTag(line.bytes):
            damaged.append((damagedLine, Array(line.bytes)))
        default: break
        }
    }
}

extension TagBook {
    /// The tags of a journal and its rotated files. `warn` is told of each tag or file that cannot be read.
    package init(journal path: String, waiting: WaitingRecords = .none, warn: (String) -> Void = { _ in })
        throws(Failure)
    {
        var reader = try JournalReader(path, waiting: waiting)
        var scan = TagScan()
        try scan.read(&reader)
        reader.warnings.forEach(warn)
        for (line, _) in scan.damaged {
            let place = line.place.spelled
            warn("The tag on \(place) cannot be read: \(line.damage.explanation). Mend that line, or delete it.")
        }
        self = scan.book
        // A tag's record states the whole tag, so one that the service has written meanwhile may be added again.
        for event in waiting.belonging(to: path).events { add(event) }
    }
}
