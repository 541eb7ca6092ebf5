import Geo
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixMotion
import PinfixRecords

/// The trips that overlap a window of time. A trip is listed whole, even if only a part of it is in the window.
package struct TripList {
    /// How many bytes before the window are read at first. They hold about two drives of 20 km.
    private static let firstLookBack: Int = 256 << 10

    /// A trip, and the one after it in its journal. That one may lie beyond the window.
    typealias Listed = (trip: Trip, next: Trip?)

    private let waiting: WaitingRecords
    private let window: TimeWindow
    private let stop: Duration
    private(set) var trips: [Listed] = []

    /// `stop` is the halt that ends a trip, if it is not the usual one.
    /// `warn` is told about the lines that are left out, and if there is no trip.
    package init(
        journals: [String], waiting: WaitingRecords = .none, window: TimeWindow, stop: Duration? = nil,
        warn: (String) -> Void
    ) throws(Failure) {
        self.waiting = waiting
        self.window = window
        self.stop = stop ?? TripFinder.defaultStop
        for journal in journals.withoutRotatedFiles { trips += try search(journal, warn: warn) }
        if trips.isEmpty {
            warn(window.isUnbounded ? "There is no trip yet." : "There is no trip in that span of time.")
        }
    }

    /// Leaves out a trip that began before the window, so that the lists of two months never both count it.
    package mutating func dropTripsThatBeganEarlier() { trips.removeAll { !window.contains($0.trip.from.time) } }

    /// A trip depends on what came before it, and that may be weeks earlier. So reading starts some way before the
    /// window, and starts again from four times as far back until the finder is certain of its answer.
    private func search(_ journal: String, warn: (String) -> Void) throws(Failure) -> [Listed] {
        var windowOffset = 0
        if let start = window.start { windowOffset = try JournalReader.offset(before: start, in: journal) }
        var lookBack = Self.firstLookBack
        while true {
            // Only the last attempt's warnings are shown, since it reads all that the earlier attempts read.
            var warnings: [String] = []
            if let found = try read(journal, from: max(windowOffset - lookBack, 0), warn: { warnings.append($0) }) {
                warnings.forEach(warn)
                return found
            }
            lookBack *= 4
        }
    }

    /// Returns nil if the records before `offset` could change the answer.
    private func read(_ journal: String, from offset: Int, warn: @escaping (String) -> Void) throws(Failure)
        -> [Listed]?
    {
        var reader = try JournalReader(journal, fromOffset: offset, waiting: waiting)
        var input = JournalInput(warn: warn)
        var finder = TripFinder(context: offset == 0 ? .complete : .unknown, stop: stop)
        var found: [Trip] = []
        while let record = try input.next(from: &reader) {
            // A trip that the finder does not know about could reach into the window here.
            if !finder.context.knowsOpenTrip, hasReachedWindow(record) { return nil }
            for trip in finder.take(record, position: record.barePosition) {
                guard trip.isCertain || !trip.touches(window) else { return nil }
                found.append(trip)
            }
        }
        let listed = Self.list(found + finder.finish(), in: window)
        guard listed.allSatisfy({ $0.trip.isCertain }) else { return nil }
        try input.finish(lastJournal: journal)
        return listed
    }

    /// Of one journal's trips, in order, returns those that overlap the window.
    static func list(_ found: [Trip], in window: TimeWindow) -> [Listed] {
        let chosen = found.indices.filter { found[$0].touches(window) }
        return chosen.map { (trip: found[$0], next: found.dropFirst($0 + 1).first) }
    }

    /// Whether the record is a place or a visit at or after the window's start.
    private func hasReachedWindow(_ record: Record) -> Bool {
        guard let event = Event(record, detail: .fixOnly) else { return false }
        guard event.place != nil || event.name == .visit, let start = window.start else { return false }
        return event.time.date != nil && event.time.elapsed(since: start) >= .zero
    }
}

extension Trip {
    fileprivate func touches(_ window: TimeWindow) -> Bool { window.touches(from: from.time, to: to.time) }
}
