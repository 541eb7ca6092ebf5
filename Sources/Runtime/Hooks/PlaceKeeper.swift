import Geo
import PinfixJournal
import PinfixLinux
import PinfixLocation

/// Does one hook's work on the disk, on other threads: it loads and saves its bookmarks, and reads back what it missed.
final class PlaceKeeper {
    private typealias Outcome<Value> = Result<Value, Failure>

    /// While a hook catches up it takes many records a second, so its place is synced this often. At other times the
    /// kernel writes the file back within about 30 s, which spares the card. A power cut repeats the records since.
    private static let syncPeriod: Duration = .seconds(5)
    private static let pauseAfterFailure: Duration = .seconds(15)

    let journal: String
    private let name: HookName
    private let file: BookmarkFile
    /// Where the journal ended before any of the events that the hook gets from memory.
    private let firstEnd: JournalPlace
    private var loading: Job<Outcome<BookmarkFile.Content?>>?
    private var reading: (lane: HookSchedule.Lane, gap: JournalStretch, job: Job<Outcome<MissedEvents>>)?
    private var saving: Job<Outcome<Void>>?
    private var loaded: BookmarkFile.Content?
    private var saved: BookmarkFile.Content?
    private var nextSync: Instant = .zero
    private var nextRead: Instant = .zero
    private var warnings: [String] = []
    /// The warnings about the disk that have been given. Each is given once, since a warning causes another save.
    private var knownTroubles: Set<String> = []

    init(for command: [String], journal: String, endingAt end: JournalPlace) {
        self.journal = journal
        name = HookName(command)
        firstEnd = end
        file = BookmarkFile(for: command, beside: journal)
        loading = Job(on: WorkerThread()) { [file] in Result { () throws(Failure) in try file.read() } }
    }

    var isSaving: Bool { saving != nil }

    /// Each goes on from the hook's name, as in "The hook 'siren' …".
    func takeWarnings() -> [String] {
        defer { warnings = [] }
        return warnings
    }

    /// Puts what the hook missed before the start into `schedule`. Returns false until that is done. No run may be
    /// under way.
    func restore(_ schedule: inout HookSchedule, poller: inout Poller) -> Bool {
        guard let job = loading else { return true }
        switch job.result {
        case nil:
            job.watch(with: &poller)
            return false
        case .success(let content)?: loaded = content
        case .failure(let failure)?: warnOnce("has lost its place in the journal, and may miss records.", failure)
        }
        loading = nil
        saved = loaded
        if let loaded {
            schedule[.alarms].restore(loaded.alarms, upTo: firstEnd)
            schedule[.records].restore(loaded.records, upTo: firstEnd)
        }
        for lane in HookSchedule.Lane.allCases { schedule[lane].dropRescuedIfUnwanted() }
        return true
    }

    /// Reads the next events from the journal, if a lane has run out of them.
    func read(into schedule: inout HookSchedule, indexPaths: [String], poller: inout Poller, at now: Instant) {
        if let (lane, gap, job) = reading {
            guard let outcome = job.result else { return job.watch(with: &poller) }
            reading = nil
            take(outcome, from: gap, into: &schedule[lane], isUrgent: lane == .alarms, at: now)
        }
        guard let lane = HookSchedule.Lane.allCases.first(where: { schedule[$0].needsReading }),
            let gap = schedule[lane].gap
        else { return }
        guard nextRead <= now || lane == .alarms else { return poller.wake(at: nextRead) }
        let names = Event.Name.allCases.filter { schedule.lane(for: $0) == lane }
        guard !names.isEmpty else {
            schedule[lane].fill(with: [], rest: gap.end)
            return read(into: &schedule, indexPaths: indexPaths, poller: &poller, at: now)
        }
        let job = Job(on: WorkerThread()) { [journal] in
            Result { () throws(Failure) in try MissedEvents(in: gap, of: journal, named: names, indexPaths: indexPaths)
            }
        }
        reading = (lane, gap, job)
        job.watch(with: &poller)
    }

    private func take(
        _ outcome: Outcome<MissedEvents>, from gap: JournalStretch, into backlog: inout Backlog, isUrgent: Bool,
        at now: Instant
    ) {
        switch outcome {
        case .success(let missed) where missed.areSomeGone && wasUpToDate(at: gap.start):
            // Someone has removed or replaced the journal while the service was stopped.
            backlog.fill(with: [], rest: firstEnd)
        case .success(let missed):
            if missed.areSomeGone {
                warnings.append(
                    "misses records that were deleted from the journal before it could take them. Raise 'keep'.")
            }
            backlog.fill(with: missed.items.filter { !name.isSubject(of: $0.event) }, rest: missed.rest)
        case .failure(let failure):
            warnOnce("cannot be given the records that it missed.", failure)
            // A new alarm must not wait behind old ones that cannot be read.
            if isUrgent { backlog.fill(with: [], rest: gap.end) } else { nextRead = now + Self.pauseAfterFailure }
        }
    }

    /// Whether `place` is a loaded bookmark at which no event was waiting.
    private func wasUpToDate(at place: JournalPlace) -> Bool {
        place == .after(place.line) && [loaded?.alarms.place, loaded?.records.place].contains(place)
    }

    /// Saves the bookmarks if they have moved.
    func save(_ schedule: HookSchedule, poller: inout Poller, at now: Instant) {
        if let job = saving {
            guard let outcome = job.result else { return job.watch(with: &poller) }
            saving = nil
            if case .failure(let failure) = outcome {
                warnOnce("cannot save its place, so a restart may make it miss or repeat records.", failure)
            }
        }
        guard loading == nil, let alarms = schedule[.alarms].bookmark, let records = schedule[.records].bookmark else {
            return
        }
        let content = BookmarkFile.Content(alarms: alarms, records: records)
        guard content != saved else { return }
        let syncs = schedule[.records].isBehind && records != saved?.records && nextSync <= now
        if syncs { nextSync = now + Self.syncPeriod }
        saved = content
        saving = Job(on: WorkerThread()) { [file] in
            Result { () throws(Failure) in try file.write(content, syncs: syncs) }
        }
        saving?.watch(with: &poller)
    }

    private func warnOnce(_ consequence: String, _ failure: Failure) {
        if knownTroubles.insert(consequence).inserted { warnings.append("\(consequence) \(failure.message)") }
    }
}
