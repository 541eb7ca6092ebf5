import Geo
import PinfixGPIO
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixReceiver
import PinfixRecords

/// Where records are kept. `JournalWriter` is the real one.
package protocol RecordStore: AnyObject {
    var isHalfFull: Bool { get }
    func enqueue(_ record: Record)
    func flush() throws(Failure)
}

extension JournalWriter: RecordStore {}

/// Searches and tracks, from a source's epochs to records on the disk. It reads no clock.
///
/// After any call, `settle` writes what is due. Only then may the state be shown to anyone.
package final class Station {
    private static let writeRetryPause: Duration = .seconds(5)

    /// Gets each record as it is made, with the report behind it if there is one.
    package var onRecord: (Record, Report?) -> Void = { _, _ in }
    /// Why the last search failed, or why the track is lost.
    package private(set) var problem: Problem?
    package private(set) var writeFailure: Failure?
    /// What is wrong with the settings, until a press acknowledges it.
    package private(set) var settingsFailure: Failure?

    let session: Session
    private(set) var scribe: Scribe
    private(set) var settings: LocatorSettings
    /// The newest record with a position, from this run or an earlier one.
    private(set) var lastPosition: Record?
    /// A new search shows no fix but its own.
    private(set) var showsLastPosition: Bool = true
    private let store: (any RecordStore)?
    private var nextWrite: Instant?

    package init(
        settings: LocatorSettings, source: any EpochSource, addresses: AddressBook, store: (any RecordStore)?,
        past: Recollection = Recollection(), system: SystemTime = .real
    ) {
        self.settings = settings
        self.store = store
        lastPosition = past.lastPosition
        var earlier = settings
        let inside: Set<String>
        (earlier.regions, inside) = past.states(of: settings.regions)
        session = Session(locator: Locator(settings: earlier, regionsInside: inside), source: source)
        session.locator.apply(settings)
        scribe = Scribe(
            clock: RecordClock(system: system), addresses: addresses, regions: settings.regions, isLive: source.isLive)
        if let record = lastPosition, source.isLive, let reception = record.reception(system: system) {
            scribe.clock.set(to: record.time, at: reception)
        }
    }

    package var source: any EpochSource { session.source }
    package var locator: Locator { session.locator }
    /// Whether a search or a track is under way.
    package var isRunning: Bool { session.isRunning }

    package var indication: Indication {
        if writeFailure != nil { return .error(code: .journal) }
        if settingsFailure != nil { return .error(code: .settings) }
        return switch session.outlook.phase {
        case .idle: .idle
        case .searching, .lost: .searching
        case .done(let missedAccuracy): .done(missedAccuracy: missedAccuracy)
        case .tracking, .paused: .tracking
        case .failed(.receiver): .error(code: .receiver)
        case .failed(.noSignal): .error(code: .noSignal)
        }
    }

    package func deadline(at now: Instant) -> Instant? { Instant.earliest(session.deadline(at: now), nextWrite) }

    package func send(_ event: Locator.Event, at now: Instant) {
        if case .press = event { settingsFailure = nil }
        session.send(event, at: now) { perform($0, at: $1, diagnosis: $2, now: now) }
    }

    package func advance(to now: Instant, poller: Poller) {
        session.advance(to: now, poller: poller) { perform($0, at: $1, diagnosis: $2, now: now) }
        if let latest = session.outlook.latestFix { scribe.clock.set(to: latest.time, at: latest.receivedAt) }
    }

    /// Writes the records that are due. After a failure it tries again every few seconds.
    package func settle(at now: Instant) {
        guard let due = nextWrite, due <= now else { return }
        do throws(Failure) {
            try store?.flush()
            nextWrite = nil
            writeFailure = nil
        } catch {
            nextWrite = now + Self.writeRetryPause
            writeFailure = error
        }
    }

    /// Writes whatever waits, deferred or not.
    package func flush(at now: Instant) {
        nextWrite = now
        settle(at: now)
    }

    /// Tags the last fix, and says whether there was one.
    package func tagLastPosition(at now: Instant) -> Bool {
        let current = session.locator.latest.map { scribe.record("position", of: $0) }
        let stamp = scribe.record("tag", at: source.time(at: now))
        guard let fix = current ?? lastPosition, var tag = Record(tagging: fix, at: stamp.time) else { return false }
        tag["clock"] = stamp["clock"]
        keep(tag, report: nil, at: now)
        return true
    }

    package func reportBadSettings(_ failure: Failure, at now: Instant) {
        settingsFailure = failure
        note("error", Problem(code: "settings", failure), at: now)
    }

    /// Says why a track has ended by itself.
    func fail(because diagnosis: Diagnosis, at now: Instant) {
        let problem = Problem(code: diagnosis.trouble.rawValue, diagnosis.failure)
        self.problem = problem
        note("error", problem, at: now)
    }

    func note(_ event: String, _ problem: Problem, at now: Instant) {
        keep(scribe.notice(event, problem, at: source.time(at: now)), report: nil, at: now)
    }

    /// Takes settings that have no fault. `source` is nil if the old one still serves.
    func apply(_ settings: LocatorSettings, addresses: AddressBook, source: (any EpochSource)?, at now: Instant) {
        self.settings = settings
        settingsFailure = nil
        session.locator.apply(settings)
        if let source { session.replaceSource(with: source, at: now) }
        scribe.addresses = addresses
        scribe.regions = settings.regions
        scribe.isLive = session.source.isLive
    }

    private func perform(_ action: Locator.Action, at time: Instant, diagnosis: Diagnosis?, now: Instant) {
        guard case .report(let report) = action else {
            nextWrite = nextWrite ?? now
            if let diagnosis, case .log = diagnosis, !isRunning { fail(because: diagnosis, at: now) }
            return
        }
        switch report {
        case .searching(let trigger), .tracking(let trigger, _):
            scribe.addresses.forget()
            problem = nil
            if case .searching = report, trigger != .boot { showsLastPosition = false }
        case .failed(let cause, let took): problem = Problem(cause, after: took, diagnosis: diagnosis)
        case .lost(let trouble):
            problem = trouble.map { Problem(.receiver($0), after: .zero, diagnosis: diagnosis) } ?? .signalLost
        case .fix(let position, _, _), .position(let position), .found(let position):
            scribe.clock.set(to: position.fix.time, at: position.receivedAt)
            problem = nil
        case .stopped: problem = nil
        case .paused, .resumed, .visit, .region, .heading: break
        }
        keep(scribe.record(for: report, at: time, problem: problem), report: report, at: now)
    }

    private func keep(_ record: Record, report: Report?, at now: Instant) {
        if record.locatesReceiver {
            lastPosition = record
            showsLastPosition = true
        }
        store?.enqueue(record)
        let mayWait = settings.defersWrites && record.isRoutine
        if !mayWait || store?.isHalfFull == true { nextWrite = now }
        // A long replay makes many records between two turns of the loop.
        if store?.isHalfFull == true, writeFailure == nil { settle(at: now) }
        onRecord(record, report)
    }
}
