import PinfixLinux
import PinfixLocation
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
    /// The first line that was read although it is not UTF-8, or the first file that could not be, with the remedy.
    package private(set) var encodingProblem: String?
    private var unopened: ArraySlice<String>
    private var live: InputFile?
    private var lines: LineReader?

    /// `-` is standard input. A journal with rotated files needs no live file.
    package init(_ path: String) throws(Failure) {
        let files = JournalFiles(path)
        if path == "-" || Files.exists(path) || files.rotated.isEmpty { live = try InputFile(path) }
        unopened = path == "-" ? [] : files.rotated(before: live?.descriptor)[...]
        paths = unopened + (live == nil ? [] : [path])
    }

    /// What the reader has left out or could not decode so far, apart from damaged lines. Show them after reading.
    package var warnings: [String] { encodingProblem.map { [$0] } ?? [] }

    /// Reads just these files.
    init(files: [String]) {
        paths = files
        unopened = files[...]
    }

    package mutating func next() throws(Failure) -> Entry? {
        while let line = try nextLine() {
            if let entry = entry(for: line) { return entry }
        }
        return nil
    }

    /// Reads until there is an `encodingProblem`. Only reading forwards tells the number of a line.
    package static func findEncodingProblem(in path: String) -> String? {
        guard (try? Files.status(path))?.kind == .regular, var reader = try? JournalReader(path) else { return nil }
        while reader.encodingProblem == nil, (try? reader.next()) != nil {}
        return reader.encodingProblem
    }

    /// Nil for a blank line or a comment.
    mutating func entry(for line: Line) -> Entry? {
        switch line.isCut ? .damaged(.tooLong) : JournalLine(line.bytes, isEnded: lines?.hasEnded == false) {
        case .blank: return nil
        case .record(let record, _):
            if record.hasReplacedBytes { checkEncoding(of: line) }
            return .record(record)
        case .damaged(let damage):
            return .damaged(damaged(line, by: damage))
        }
    }

    func damaged(_ line: Line, by damage: RecordDamage) -> DamagedLine {
        DamagedLine(file: lines?.file.name ?? "", number: line.number, damage: damage)
    }

    private mutating func checkEncoding(of line: Line) {
        guard encodingProblem == nil, let file = lines?.file, !line.isUTF8 else { return }
        let place = "Line \(String(line.number)) of \(file.name.printable)"
        encodingProblem = "\(place) is not UTF-8. \(Line.remedyForNotUTF8)"
    }

    mutating func nextLine() throws(Failure) -> Line? {
        while true {
            if let line = try lines?.next() {
                if line.number == 1, line.bytes.contains(0) { checkEncoding(of: line) }
                return line
            }
            guard let file = try openNextFile() else { return nil }
            lines = LineReader(file, lineLimit: JournalLine.limit)
        }
    }

    private mutating func openNextFile() throws(Failure) -> InputFile? {
        // The service may have deleted an old file since it was listed.
        while let path = unopened.popFirst() {
            if Files.exists(path) { return try InputFile(path) }
        }
        return live.take()
    }
}

/// What one line of a journal file holds.
enum JournalLine {
    case blank
    case record(Record, RecordFormat)
    case damaged(RecordDamage)

    static let limit: Int = 65536

    /// `isEnded` is false for a last line that has no line end.
    init(_ bytes: ArraySlice<UInt8>, isEnded: Bool) {
        // A power cut can leave NULs, after which another program may have appended a record.
        var line = bytes.lastIndex(of: 0).map { bytes[($0 + 1)...] } ?? bytes
        let hadZeros = line.count < bytes.count
        // Files that were joined with `cat` have byte order marks in the middle.
        while line.starts(with: [0xEF, 0xBB, 0xBF]) { line = line.dropFirst(3) }
        line = line.drop { $0.isLineSpace }
        if line.isEmpty || line.first == UInt8(ascii: "#") {
            self = !hadZeros ? .blank : .damaged(bytes.first == 0 ? .zeros : .cutShort)
            return
        }
        let format: RecordFormat = line.first == UInt8(ascii: "{") ? .json : .text
        do throws(RecordDamage) {
            let record = try Record(parsing: line)
            if format == .text, !isEnded, Self.stopsEarly(record) { throw .cutShort }
            if record.name == .fix || record.name == .position, record.coordinate == nil { throw .noPosition }
            self = .record(record, format)
        } catch {
            self = .damaged(error)
        }
    }

    /// Whether a text line with no line end stops where a cut would falsify its place: `lon=9.52` for `lon=9.5225`.
    ///
    /// Other such lines count as whole, since editors often drop the last line end.
    private static func stopsEarly(_ record: Record) -> Bool {
        guard let last = record.fields.last else { return record.name != .stopped && record.name != .lost }
        if last.key == "lon", case .number(_, decimals: 8) = last.value { return false }
        return last.key == "lat" || last.key == "lon" || last.key == "accuracy_m"
    }
}
