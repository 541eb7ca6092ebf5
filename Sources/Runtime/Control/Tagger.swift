import Geo
import PinfixHistory
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixSettings

/// Stores tags for a command. If the service is writing the journal, it does the storing. Otherwise this does.
package struct Tagger {
    /// A command tries only once, and the writers before it may each need seconds to sync a slow card.
    private static let lockPatience: Duration = .seconds(15)

    private let settings: Settings
    private let format: RecordFormat?
    private let isThroughService: Bool

    /// With no `format`, a record that this writes itself takes the form of the journal's newest record.
    package init(_ settings: Settings, format: RecordFormat?) {
        self.settings = settings
        self.format = format
        isThroughService = settings.isJournalTheServices
    }

    /// Tags the newest fix. If that is no longer current, the tag is marked stale.
    package func add(_ request: TagRequest) throws(Failure) -> StoredTag {
        if isThroughService { return try askService(.tag(request)) }
        let end = try JournalEnd(settings.output)
        let now = KernelClock().moment
        guard let fix = end.history.lastPosition, let age = end.history.age(at: now) else { throw TagRequest.noFix }
        let tag = try request.tag(on: fix, isStale: age.isStale, at: now.wall)
        return StoredTag(try write(tag, after: end), fixAge: age)
    }

    /// Stores a change to an existing tag, as `TagEdit` makes it.
    package func store(_ change: Event.Kind) throws(Failure) -> StoredTag {
        if isThroughService, case .tag(let tag, let action, let oldName) = change {
            return try askService(.changeTag(tag, action, oldName: oldName))
        }
        return StoredTag(try write(change, after: try JournalEnd(settings.output)))
    }

    private func askService(_ request: ControlRequest) throws(Failure) -> StoredTag {
        try ControlClient.answer(to: request, socket: settings.socket).storedTag()
    }

    private func write(_ change: Event.Kind, after end: JournalEnd) throws(Failure) -> Event {
        let clock = KernelClock()
        let event = EventClock(after: end.history.lastPosition) { clock.moment }.event(change, at: clock.now)
        var lines = PendingLines()
        lines.append(Record(event), format: format ?? end.format ?? settings.format)
        // Rotating the journal and beginning `where.txt` are left to the service.
        var journal = JournalSettings(path: settings.output, rotateSize: 0)
        if let readable = settings.serviceJournal.readable, Files.exists(readable) { journal.readable = readable }
        journal.units = settings.units
        var writer = JournalWriter(journal)
        writer.lockPatience = Self.lockPatience
        try writer.write(&lines)
        return event
    }
}

extension Answer {
    /// What the service has stored for a request about a tag. Throws if the journal has not taken it.
    package func storedTag() throws(Failure) -> StoredTag {
        if let problem = status.problem, problem.code == .journal {
            let wait = "The tag waits in the service's memory, and is stored as soon as the journal can be written."
            throw Failure(.inputOutput, problem.message, remedy: wait)
        }
        guard let tag else {
            throw Failure(.badData, "The service did not say what it tagged.", remedy: "See 'pinfix tag --list'.")
        }
        return tag
    }
}
