import PinfixLinux

/// Carries out the `keep` setting: it decides when a `Pruner` starts, and gives it its time.
struct Retention {
    private static let pauseAfterFailure: Duration = .seconds(5)

    /// How many bytes of the live file are tags that pruning has repeated there.
    private(set) var carriedBytes: Int = 0
    private var settings: JournalSettings
    private var pruner: Pruner?
    /// Pruning is due after each rotation. It is due at the start too, since an earlier run may have left it
    /// unfinished.
    private var isDue: Bool = true
    /// By the monotonic clock. After a failure, no pruning starts before this.
    private var earliestStart: Duration = .zero

    init(_ settings: JournalSettings) { self.settings = settings }

    var isPruning: Bool { pruner != nil }

    mutating func apply(_ settings: JournalSettings) {
        self.settings = settings
        pruner = nil
        isDue = true
    }

    /// Call it when the live file is new, as it is after a rotation.
    mutating func noteEmptyLiveFile() {
        carriedBytes = 0
        isDue = true
    }

    /// The tags that pruning repeats get the time of `entry`. `journal` is the live file, which the caller has locked.
    mutating func beginIfDue(
        datedLike entry: PendingLines.Entry, until deadline: Duration?, holding journal: LockedJournal
    ) {
        if isDue, begin(datedLike: entry) { advance(until: deadline, holding: journal) }
        isDue = false
    }

    /// Prunes at once, because the disk is full. Returns whether a file has been deleted.
    mutating func makeRoom(datedLike entry: PendingLines.Entry, until deadline: Duration?) -> Bool {
        guard begin(datedLike: entry), let oldest = pruner?.expired.first else {
            if pruner?.expired.isEmpty == true { pruner = nil }
            return false
        }
        advance(until: deadline)
        return !Files.exists(oldest)
    }

    /// Goes on with any unfinished pruning. If that fails, the files stay until pruning is due again.
    mutating func advance(until deadline: Duration?, holding journal: LockedJournal? = nil) {
        do throws(Failure) {
            let isFinished = try pruner?.advance(until: deadline, holding: journal) ?? true
            guard isFinished else { return }
        } catch {
            // Without a pause, a service on a full disk would start again at once, and read the old files for ever.
            if deadline != nil { earliestStart = Clocks.monotonic + Self.pauseAfterFailure }
        }
        guard let ended = pruner.take() else { return }
        carriedBytes += ended.carriedBytes
        guard let readable = settings.readable else { return }
        for path in ended.expired where !Files.exists(path) { ReadableFile(readable).remove(like: path) }
    }

    /// Returns false if `keep` does not apply, or if the same files are being pruned already.
    private mutating func begin(datedLike entry: PendingLines.Entry) -> Bool {
        guard settings.rotateSize > 0, let keep = settings.keep, Clocks.monotonic >= earliestStart else { return false }
        let files = JournalFiles(settings.path)
        guard pruner?.rotated != files.rotated else { return false }
        pruner = Pruner(files, keep: keep, format: settings.format, datedLike: entry)
        return true
    }
}
