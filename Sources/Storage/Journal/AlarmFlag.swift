import PinfixLinux
import PinfixLocation

/// An empty hidden file beside the journal, which exists while the newest track has had an alarm.
///
/// It tells the service to look far back for that alarm at its start, which would delay every other start for nothing.
struct AlarmFlag {
    private let path: String

    init(besideJournal journal: String) {
        let livePath = JournalFiles(journal).livePath
        path = "\(Files.folder(of: livePath))/.\(Files.name(of: livePath)).alarm"
    }

    var isSet: Bool { Files.exists(path) }

    /// Takes lines that are about to be written. If it fails, an alarm is still found unless it lies far back.
    static func update(for entries: ArraySlice<PendingLines.Entry>, besideJournal journal: String) {
        guard let last = entries.last(where: { [.alarm, .tracking, .stopped].contains($0.name) }) else { return }
        let flag = AlarmFlag(besideJournal: journal)
        switch (last.name == .alarm, flag.isSet) {
        case (true, false): try? Files.replace(flag.path, with: [])
        case (false, true): try? Files.remove(flag.path)
        default: break
        }
    }
}
