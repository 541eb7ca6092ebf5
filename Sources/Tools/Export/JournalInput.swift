import PinfixJournal
import PinfixLinux
import PinfixRecords
import PinfixText

extension [String] {
    /// The journals without those that are rotated files of another one in the list.
    ///
    /// `fixes.log*` names the rotated files, and reading `fixes.log` reads them too. They must not be read twice.
    var withoutRotatedFiles: [String] {
        let rotated = Set(flatMap { JournalFiles($0).rotated }.compactMap(Files.resolved))
        return filter { !rotated.contains(Files.resolved($0) ?? $0) }
    }
}

/// Takes the records out of journals, and tells the user about the lines that are not records.
struct JournalInput {
    /// Beyond this many damaged lines, only their total is reported.
    private static let mostReports: Int = 50

    private let warn: (String) -> Void
    private var recordCount: Int = 0
    private var damagedCount: Int = 0

    init(warn: @escaping (String) -> Void) { self.warn = warn }

    /// The next record of `reader`, or nil at its end.
    mutating func next(from reader: inout JournalReader) throws(Failure) -> Record? {
        while let entry = try reader.next() {
            switch entry {
            case .record(let record):
                recordCount += 1
                return record
            case .damaged(let line):
                damagedCount += 1
                if damagedCount <= Self.mostReports { warn(line.message) }
            }
        }
        reader.warnings.forEach(warn)
        return nil
    }

    /// Call this after the last journal. It throws if there were lines, but none of them was a record.
    func finish(lastJournal: String) throws(Failure) {
        if recordCount == 0, damagedCount > 0 {
            throw Failure(
                .badData, "\(Self.subject(lastJournal)) holds no pinfix record.",
                remedy: "A journal has one whole record on each line. "
                    + "If it is a log of NMEA or UBX, pass it through 'pinfix decode' first.")
        }
        if damagedCount > Self.mostReports { warn("Skipped \(String(damagedCount)) damaged lines in all.") }
    }

    /// A journal's name at the start of a sentence.
    static func subject(_ journal: String) -> String { journal == "-" ? "Standard input" : journal.printable }
}
