import Geo
import PinfixHistory
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixMotion
import PinfixRecords

/// Turns the positions and tags that journals hold within a window of time into waypoints and tracks.
package struct Journey {
    package static let defaultGap: Duration = .seconds(600)

    private let readers: [JournalReader]
    /// The journal of which the reader skips what lies before the window. Nil if all journals are read whole.
    private let searchedJournal: String?
    private let waiting: WaitingRecords
    private let window: TimeWindow
    private let gap: Duration
    private let warn: (String) -> Void

    /// A track ends where no position came for longer than `gap`. `warn` is told about everything that is left out.
    package init(
        journals: [String], waiting: WaitingRecords = .none, window: TimeWindow, gap: Duration = defaultGap,
        warn: @escaping (String) -> Void
    ) throws(Failure) {
        self.waiting = waiting
        self.window = window
        self.gap = gap
        self.warn = warn
        let distinct = journals.withoutRotatedFiles
        // Tags apply in the order of the journals, not of time. A record from before the window in a later journal
        // can replace a tag, so nothing is skipped if there are several journals.
        let start = distinct.count == 1 ? window.start : nil
        var readers: [JournalReader] = []
        for journal in distinct { readers.append(try JournalReader(journal, from: start, waiting: waiting)) }
        self.readers = readers
        // A pipe cannot be searched, or read a second time.
        let areFiles = readers.flatMap { $0.paths }.allSatisfy {
            $0 != "-" && (try? Files.status($0))?.kind == .regular
        }
        searchedJournal = start != nil && areFiles ? distinct.first : nil
    }

    /// Every file of the journals.
    package var paths: [String] { readers.flatMap { $0.paths } }

    func write(to writer: any JourneyWriter) throws(Failure) {
        var input = JournalInput(warn: warn)
        var filter = WindowFilter(window: window)
        var tracks = TrackSplitter(writer: writer, gap: gap)
        var book = TagBook()
        let findsTrips = writer.needsTrips && searchedJournal == nil
        for var reader in readers {
            var finder = TripFinder(context: .complete)
            var trips: [Trip] = []
            while let record = try input.next(from: &reader) {
                if case .tag = record.name {
                    if let event = Event(record) { add(event, to: &book) }
                    continue
                }
                // A record with no place passes at any time. An unset clock may have dated a `stopped` record
                // far outside the window, and it must still end the track.
                let isWanted = record.coordinate == nil || filter.admits(placeAt: Self.lastTime(at: record))
                guard isWanted || findsTrips else { continue }
                let position = record.barePosition
                if isWanted { try tracks.add(record, position: position) }
                guard findsTrips else { continue }
                for trip in finder.take(record, position: position) { trips.append(trip) }
            }
            try tracks.endTrack()
            if writer.needsTrips { writer.endJournal(trips: try tripsInWindow(found: trips + finder.finish())) }
        }
        for tag in book.tags where filter.admits(placeAt: tag.fixTime) { try writer.add(waypoint: PlacedEvent(tag)) }
        let name = paths.last ?? "The journal"
        try input.finish(lastJournal: name)
        filter.warning(about: name).map(warn)
        try writer.finish()
    }

    /// When the receiver was last at the record's place. A visit is written only when a fix shows that it is over,
    /// which may be days later and far away.
    private static func lastTime(at record: Record) -> Timestamp {
        guard record.name == .visit, case .visit(_, let stay)? = Event(record, detail: .fixOnly)?.kind else {
            return record.time
        }
        return stay.departure
    }

    /// A trip depends on records before the window. If those were skipped, `TripList` reads back as far as it needs to.
    private func tripsInWindow(found: [Trip]) throws(Failure) -> [TripList.Listed] {
        guard let searchedJournal else { return TripList.list(found, in: window) }
        return try TripList(journals: [searchedJournal], waiting: waiting, window: window, warn: { _ in }).trips
    }

    /// A tag whose fix is older than the window is kept out of the book. Otherwise, if its name were used again within
    /// the window, the order of the tags would depend on how much of the journal before the window was read.
    private func add(_ event: Event, to book: inout TagBook) {
        book.add(event)
        guard case .tag(let tag, _, _) = event.kind, let start = window.start,
            tag.fixTime.elapsed(since: start) < .zero
        else { return }
        book.add(Event(.tag(tag, .remove), at: event.time))
    }
}

/// Chooses the places within a window, and counts them so that it can explain an empty result.
private struct WindowFilter {
    let window: TimeWindow
    var admittedCount: Int = 0
    var undatedCount: Int = 0

    mutating func admits(placeAt time: Timestamp) -> Bool {
        guard window.contains(time) else {
            if time.date == nil { undatedCount += 1 }
            return false
        }
        admittedCount += 1
        return true
    }

    func warning(about journal: String) -> String? {
        if undatedCount > 0 {
            return
                "Left out \(String(undatedCount)) positions that have no date. Drop --since and --until to keep them."
        }
        guard admittedCount == 0 else { return nil }
        let span = window.isUnbounded ? "" : " in that span of time"
        return "\(JournalInput.subject(journal)) holds no position\(span)."
    }
}
