import Geo
import PinfixLinux
import PinfixLocation
import PinfixMotion
import PinfixRecords

/// Writes one export format. It is given the places of a journal in order, and the tags last.
protocol JourneyWriter: AnyObject {
    /// Whether `endJournal` is to be given the trips. Finding them takes time.
    var needsTrips: Bool { get }
    /// A place that is not part of a track: the fix that ended a search, a visit or a tag.
    func add(waypoint: PlacedEvent) throws(Failure)
    /// Tracks are numbered from 1. The first point after `endTrack` begins the next track.
    func add(point: PlacedEvent, toTrack number: Int) throws(Failure)
    func endTrack() throws(Failure)
    /// Any other event with a place, such as entering a region.
    func add(other: PlacedEvent) throws(Failure)
    /// A record that has coordinates, but whose event this release does not know as a place.
    func add(unknown: Record) throws(Failure)
    /// Follows the last place of each journal. `trips` are those that `pinfix trips` lists for the same window.
    func endJournal(trips: [TripList.Listed])
    func finish() throws(Failure)
}

// Most formats have no use for trips, or for these two kinds of record.
extension JourneyWriter {
    var needsTrips: Bool { false }
    func endJournal(trips: [TripList.Listed]) {}
    func add(other: PlacedEvent) throws(Failure) {}
    func add(unknown: Record) throws(Failure) {}
}

/// Sorts a journal's records into waypoints and track points, and decides where each track ends.
struct TrackSplitter {
    private enum State {
        case betweenTracks
        /// One fix from `pinfix decode` has come. It starts a track if another point follows, and is a waypoint if not.
        case holding(PlacedEvent)
        case inTrack(newest: Timestamp)
    }

    private let writer: any JourneyWriter
    private let gapMilliseconds: Int64
    private var state: State = .betweenTracks
    private var trackNumber: Int = 0

    /// A track ends where two points are more than `gap` apart in time.
    init(writer: any JourneyWriter, gap: Duration) {
        self.writer = writer
        gapMilliseconds = gap.wholeMilliseconds
    }

    /// `position` is the record's `barePosition`.
    mutating func add(_ record: Record, position: Position?) throws(Failure) {
        if let position {
            return try extendTrack(with: PlacedEvent(position.fix, accuracy: position.accuracy, from: record))
        }
        switch record.name {
        case .searching, .tracking, .stopped, .lost, .error: try endTrack()
        default:
            if let event = Event(record, detail: .fixOnly), let placed = PlacedEvent(event, from: record) {
                try add(placed)
            } else if record.coordinate != nil {
                try writer.add(unknown: record)
            }
        }
    }

    mutating func endTrack() throws(Failure) {
        switch state {
        case .betweenTracks: break
        case .holding(let fix): try writer.add(waypoint: fix)
        case .inTrack: try writer.endTrack()
        }
        state = .betweenTracks
    }

    private mutating func add(_ placed: PlacedEvent) throws(Failure) {
        switch placed.event?.kind {
        // `pinfix decode` writes a fix for every epoch, with no reason and no address.
        case .fix(_, reason: nil, _, _) where placed.address == nil: try extendTrack(with: placed)
        case .fix, .visit: try writer.add(waypoint: placed)
        default: try writer.add(other: placed)
        }
    }

    private mutating func extendTrack(with point: PlacedEvent) throws(Failure) {
        if let newest, !(0...gapMilliseconds).contains(point.time.milliseconds(since: newest)) { try endTrack() }
        switch state {
        case .betweenTracks where point.name == .fix:
            state = .holding(point)
            return
        case .betweenTracks: trackNumber += 1
        case .holding(let first):
            trackNumber += 1
            try writer.add(point: first, toTrack: trackNumber)
        case .inTrack: break
        }
        try writer.add(point: point, toTrack: trackNumber)
        state = .inTrack(newest: point.time)
    }

    /// The time of the newest point since the last track ended.
    private var newest: Timestamp? {
        switch state {
        case .betweenTracks: nil
        case .holding(let fix): fix.time
        case .inTrack(let newest): newest
        }
    }
}
