import PinfixBoards
import PinfixJournal
import PinfixReceiver
import PinfixSettings

extension Settings {
    func makeJournal() -> JournalWriter {
        JournalWriter(path: output, format: format, rotateSize: rotateSize, keep: keep)
    }

    /// The receiver or the log that the settings name.
    package func makeSource(on board: Board?) -> any EpochSource {
        if let replay { return LogReplay(path: replay, acceptsMissingChecksums: acceptsMissingChecksums) }
        return SerialReceiver(settings: receiver, finder: PortFinder(headerUART: board?.uart))
    }
}
