import Glibc
import PinfixLinux
import PinfixText
import PinfixTextFile

/// The files in which a service that ends keeps the records that its journal has not taken, for the next start.
///
/// A file has a comment with the journal's path, and then the lines just as the journal would hold them.
package struct RescueFiles: Sendable {
    /// The absolute path of the journal.
    private let journal: String
    /// The first that can be written is used.
    private let paths: [String]

    /// With these, nothing is kept and no file is touched.
    package init() {
        journal = ""
        paths = []
    }

    /// There are up to three places, each for a fault that rules out those before it:
    ///
    /// - Beside the journal, if only the file itself cannot be written, as when it is locked.
    /// - In `stateFolder`, if the journal is on another disk that is full or missing.
    /// - Beside the socket, if no disk can be written. That is usually in memory, and so lasts until power-off.
    package init(for settings: JournalSettings, stateFolder: String?, socket: String) {
        journal = FileLocation(settings.path).path
        let besideJournal = "\(Files.folder(of: journal))/.\(Files.name(of: journal)).waiting"
        let inStateFolder = stateFolder.map { $0 + "/.records.waiting" }
        paths = [settings.isFile ? besideJournal : nil, inStateFolder, socket + ".waiting"].compactMap { $0 }
    }

    /// For a command that reads the journal while no service runs.
    package var waitingRecords: WaitingRecords { records(in: read().filter { $0.lines.first == heading }) }

    /// Has `queue` write what an earlier run has kept, and then delete the files. Returns those records.
    ///
    /// Records that were kept for another journal are taken too, since naming a new `output` is one way to mend a fault.
    package func restore(to queue: JournalQueue) -> WaitingRecords {
        let files = read()
        guard !files.isEmpty else { return .none }
        let waiting = records(in: files)
        queue.restore(waiting.unstoredLines, from: files.map { $0.path })
        return waiting
    }

    /// Keeps what `queue` has not written. Returns a sentence that says what has become of it, or nil if nothing waits.
    package func keep(from queue: JournalQueue) -> String? {
        let unwritten = queue.unwritten
        guard queue.failure != nil, !unwritten.entries.isEmpty else { return nil }
        let bytes = ([heading] + queue.unwrittenLines).flatMap { $0 + [.lineFeed] }
        // A disk that does not answer would hold up this write too, until the service is killed.
        for path in queue.isWriting ? Array(paths.suffix(1)) : paths where Self.write(bytes, to: path) {
            for earlier in unwritten.rescueFiles where earlier != path && !queue.isWriting { unlink(earlier) }
            let kept = "The records that waited (\(String(unwritten.entries.count))) are kept in \(path.printable)"
            guard FileLocation(path).volatility != nil else { return kept + ", and are written after the next start." }
            return kept + ". That is in memory, so they are lost unless the service starts again before power-off."
        }
        return "The records that waited (\(String(queue.unwrittenCount))) are lost."
    }

    private var heading: ArraySlice<UInt8> { ArraySlice("# Records for \(journal.printable)".utf8) }

    private func read() -> [(path: String, lines: [ArraySlice<UInt8>])] {
        paths.compactMap { path in
            guard Self.isOwnFile(path), let bytes = try? Files.read(path, limit: PendingLines.mostBytesUnwritten) else {
                return nil
            }
            return (path, bytes.split(separator: .lineFeed))
        }
    }

    /// A record may be in two files, or in the journal already, if an earlier run could not delete a file.
    private func records(in files: [(path: String, lines: [ArraySlice<UInt8>])]) -> WaitingRecords {
        var lines: [ArraySlice<UInt8>] = []
        for file in files {
            let known = Set(lines)
            lines += file.lines.dropFirst().filter { !known.contains($0) }
        }
        let holder = files.map { $0.path.printable }.joined(separator: " and ")
        var all = WaitingRecords(lines: lines, journal: journal, holder: holder)
        all.leaveOutThoseStored(in: journal)
        let cause = "The service writes what waits when it next starts."
        return WaitingRecords(lines: all.unstoredLines, journal: journal, holder: holder, cause: cause)
    }

    private static func write(_ bytes: [UInt8], to path: String) -> Bool {
        // A file in an empty mount point would be hidden as soon as its disk is mounted.
        guard Files.target(ofLink: path) == nil, FileLocation(path).missingMount == nil else { return false }
        guard !Files.exists(path) || isOwnFile(path) else { return false }
        return (try? Files.replace(path, with: bytes, mode: 0o640)) != nil
    }

    /// In a folder such as /tmp, another user could have made the file, to add records or to read them.
    private static func isOwnFile(_ path: String) -> Bool {
        guard let status = try? Files.status(path), status.kind == .regular else { return false }
        return status.owner == geteuid() || status.owner == (try? Files.status(Files.folder(of: path)).owner)
    }
}
