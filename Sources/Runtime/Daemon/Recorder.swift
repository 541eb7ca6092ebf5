import Geo
import PinfixEngine
import PinfixHistory
import PinfixJournal
import PinfixLinux
import PinfixLocation

/// Takes a session's events to the journal: each gets its address, and then is written. It waits for neither.
///
/// It gives each event back once it is safe to show: when it is on the disk, has been deferred, or has failed to get
/// there.
final class Recorder {
    /// A count of the actions taken so far. `isSafe` tells when all actions up to a mark have been carried out.
    typealias Mark = Int

    var addresses: AddressFinder
    /// Whether positions and headings wait in memory until a `flush`.
    var defersWrites: Bool = false
    /// The file that holds the newest position and any alarm, if there is one. Setting this writes the file.
    var latestPath: String? { didSet { publishLatest() } }
    /// Sees each event at the moment when it is taken. The story tests judge the service by it.
    var observer: (Event) -> Void = { _ in }
    /// Nil for a command that prints its events and keeps no journal.
    let journal: JournalQueue?
    /// What the safe events add up to, starting from those of earlier runs.
    private(set) var history: History
    private(set) var mark: Mark = 0

    private var latest: Latest
    private var queue: AddressQueue = AddressQueue()
    /// The mark of the last action that has left `queue`.
    private var addressedMark: Mark = 0
    /// Marks that wait for the disk, each with the write that it waits for.
    private var unwritten: [(mark: Mark, ticket: JournalQueue.Ticket)] = []
    private var safeMark: Mark = 0

    init(addresses: AddressFinder, journal: JournalQueue?, history: History = History()) {
        self.addresses = addresses
        self.journal = journal
        self.history = history
        latest = Latest(position: history.lastPosition)
    }

    func isSafe(_ mark: Mark) -> Bool { mark <= safeMark }

    /// Whether nothing waits for an address or for the disk.
    var isSettled: Bool { isSafe(mark) }

    func record(_ event: Event, at now: Instant) {
        observer(event)
        take(.record(event), at: now)
    }

    /// Has the deferred positions written, after the events that are still waiting for their addresses.
    func flush(at now: Instant) { take(.flush, at: now) }

    /// Moves every event as far as it can go without waiting. Returns those that have become safe, in order.
    func advance(_ poller: inout Poller, at now: Instant) -> [Event] {
        addresses.collect()
        var safeEvents: [Event] = []
        let previousMark = addressedMark
        while let action = queue.next(using: addresses, at: now) {
            addressedMark += 1
            switch (action.event, journal) {
            case (let event?, let journal?): append(event, to: journal)
            case (let event?, nil): safeEvents.append(event)
            case (nil, _): journal?.flush()
            }
        }
        poller.wake(at: queue.deadline)
        if addressedMark != previousMark { unwritten.append((addressedMark, journal?.ticket ?? 0)) }
        if let journal {
            _ = journal.prepare(&poller, at: now)
            safeEvents += journal.takeReported()
        }
        while let first = unwritten.first, first.ticket <= journal?.reported ?? 0 {
            safeMark = unwritten.removeFirst().mark
        }
        for event in safeEvents { history.add(event) }
        return safeEvents
    }

    private func take(_ action: Session.Action, at now: Instant) {
        mark += 1
        queue.add(action, at: now)
    }

    private func append(_ event: Event, to journal: JournalQueue) {
        if latest.take(event) { publishLatest() }
        journal.append(event, defers: defersWrites)
    }

    private func publishLatest() {
        if let latestPath, let record = latest.record { journal?.publish(record, at: latestPath) }
    }
}
