import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText
import PinfixTextFile

/// The records that belong at the end of a journal, and that the service could not write there.
///
/// A `JournalReader` gives them after the journal's own. The service may write them while the journal is being read, so
/// each one that turns up there is left out here.
package struct WaitingRecords: Sendable {
    package static let none: WaitingRecords = WaitingRecords(lines: [], journal: "", holder: "")

    /// The absolute path of the journal.
    private let journal: String
    /// What the user is told, apart from whether the records are included. Nil if there are none.
    private let notice: (count: String, details: [String])?
    /// Oldest first, with no line ends.
    private var lines: ArraySlice<ArraySlice<UInt8>>
    /// Those of `lines` that have not been found in the journal.
    private var unseen: Set<ArraySlice<UInt8>>

    /// `holder` says where the records are, such as "the service's memory". `cause` says why.
    package init(lines: [ArraySlice<UInt8>], journal: String, holder: String, cause: String? = nil) {
        self.journal = journal
        self.lines = lines[...]
        unseen = Set(lines)
        let subject = lines.count == 1 ? "1 record waits" : "\(String(lines.count)) records wait"
        let details = [cause].compactMap { $0 } + lines.compactMap(Self.loss)
        notice = lines.isEmpty ? nil : ("\(subject) in \(holder), outside the journal", details)
    }

    package var isEmpty: Bool { unseen.isEmpty }

    /// The lines that have not been found in the journal, oldest first.
    var unstoredLines: [ArraySlice<UInt8>] { lines.filter(unseen.contains) }

    package var events: [Event] { unstoredLines.compactMap(Self.event) }

    /// These records if they belong to the journal at `path`, and otherwise none.
    package func belonging(to path: String) -> WaitingRecords {
        !isEmpty && path != "-" && FileLocation(path).path == journal ? self : .none
    }

    /// Says how many records wait and why, and how many the service has had to drop. Nil if none waits.
    package func warning(areIncluded: Bool) -> String? {
        guard let notice else { return nil }
        let sentence = notice.count + (areIncluded ? " (included here)." : " (not included here).")
        return ([sentence] + notice.details).joined(separator: " ")
    }

    /// Appends the records to a journal or to a copy of one, apart from those that it has already.
    package func append(toJournal path: String) throws(Failure) {
        var rest = self
        rest.leaveOutThoseStored(in: path)
        guard !rest.isEmpty else { return }
        try LockedJournal(path).append(rest.unstoredLines.flatMap { $0 + [.lineFeed] })
    }

    mutating func leaveOut(stored line: ArraySlice<UInt8>) { unseen.remove(line) }

    /// Reads the end of a journal, which is where any of these records would have been written.
    mutating func leaveOutThoseStored(in path: String) {
        guard !isEmpty, var reader = try? BackwardReader(path) else { return }
        var bytesLeft = PendingLines.mostBytesUnwritten
        while bytesLeft > 0, let line = try? reader.nextLine() {
            leaveOut(stored: line.bytes)
            bytesLeft -= line.bytes.count + 1
        }
    }

    /// Takes out the oldest record.
    mutating func next() -> Record? {
        while let line = lines.popFirst() {
            if unseen.contains(line), case .record(let record, _) = JournalLine(line, isEnded: true) { return record }
        }
        return nil
    }

    private static func event(in line: ArraySlice<UInt8>) -> Event? {
        guard case .record(let record, _) = JournalLine(line, isEnded: true) else { return nil }
        return Event(record)
    }

    /// The message of a warning that records were dropped.
    private static func loss(in line: ArraySlice<UInt8>) -> String? {
        guard case .warning(let problem)? = event(in: line)?.kind, problem.code == .dropped else { return nil }
        return problem.message.printable
    }
}
