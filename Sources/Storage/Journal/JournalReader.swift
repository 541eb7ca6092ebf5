import PinfixLinux
import PinfixRecords
import PinfixText
import PinfixTextFile

/// A line that is not a record.
package struct DamagedLine: Equatable, Sendable {
    package var file: String
    package var number: Int
    package var damage: RecordDamage

    package var message: String { "Skipped line \(String(number)) of \(file.printable): \(damage.explanation)." }
}

/// Reads a journal from its oldest rotated file to its last line, in bounded memory.
package struct JournalReader {
    package enum Entry: Equatable, Sendable {
        case record(Record)
        case damaged(DamagedLine)
    }

    /// The files that are read, oldest first.
    package let paths: [String]
    private var unopened: ArraySlice<String>
    private var live: InputFile?
    private var file: InputFile?
    private var splitter: LineSplitter = LineSplitter(limit: JournalLine.limit)
    private var isAtEndOfFile: Bool = false

    /// `-` is standard input. A journal with rotated files needs no live file.
    package init(_ path: String) throws(Failure) {
        let files = JournalFiles(path)
        if path == "-" || Files.exists(path) || files.rotated.isEmpty { live = try InputFile(path) }
        unopened = path == "-" ? [] : files.rotated(before: live?.descriptor)[...]
        paths = unopened + (live == nil ? [] : [path])
    }

    /// Reads just these files.
    init(files: [String]) {
        paths = files
        unopened = files[...]
    }

    package mutating func next() throws(Failure) -> Entry? { try next { _ in true } }

    /// Skips the lines that `isWanted` rejects, without the work of parsing them.
    mutating func next(where isWanted: (ArraySlice<UInt8>) -> Bool) throws(Failure) -> Entry? {
        while let line = try nextLine() {
            guard isWanted(line.bytes) else { continue }
            switch line.isCut ? .damaged(.tooLong) : JournalLine(line.bytes, isEnded: !isAtEndOfFile) {
            case .blank: continue
            case .record(let record, _): return .record(record)
            case .damaged(let damage):
                return .damaged(DamagedLine(file: file?.name ?? "", number: line.number, damage: damage))
            }
        }
        return nil
    }

    private mutating func nextLine() throws(Failure) -> Line? {
        while true {
            if let line = splitter.next() { return line }
            if file == nil || isAtEndOfFile {
                file = try openNextFile()
                if file == nil { return nil }
                splitter = LineSplitter(limit: JournalLine.limit)
                isAtEndOfFile = false
            }
            if let chunk = try file?.nextChunk() {
                splitter.add(chunk)
            } else {
                splitter.finish()
                isAtEndOfFile = true
            }
        }
    }

    private mutating func openNextFile() throws(Failure) -> InputFile? {
        // The service may have deleted an old file since it was listed.
        while let path = unopened.popFirst() {
            if Files.exists(path) { return try InputFile(path) }
        }
        defer { live = nil }
        return live
    }
}
