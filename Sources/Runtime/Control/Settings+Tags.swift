import PinfixHistory
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixSettings

extension Settings {
    /// The tags of the service's journal. A journal that does not exist yet has none.
    package func tagBook(warn: (String) -> Void) throws(Failure) -> TagBook {
        // A tag is never deferred, so a service that can write the journal need not be made to wait for the disk.
        let status = try? ControlClient.ask(.status, socket: socket)
        let isServiceWriting = status != nil && status?.problem?.code != .journal
        let waiting = isServiceWriting ? .none : waitingRecords(for: [output]) { _ in }.belonging(to: output)
        guard try isJournalBegun(waiting: waiting) else { return TagBook() }
        return try TagBook(journal: output, waiting: waiting, warn: warn)
    }

    /// Whether the service's journal has a file or a waiting record. It throws if the journal cannot be read.
    package func isJournalBegun(waiting: WaitingRecords) throws(Failure) -> Bool {
        var reader = try BackwardReader(output)
        let hasFiles = (try? Files.status(output))?.kind == .regular || JournalFiles(output).hasOldFiles
        return try reader.next() != nil || hasFiles || !waiting.isEmpty
    }
}
