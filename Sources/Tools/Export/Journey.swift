import Geo
import PinfixHistory
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText

/// Takes the places of a journal in order. Every record that it is given has a coordinate.
protocol JourneyWriter: AnyObject {
    /// A place that stands alone: the fix that ended a search, a visit or a tag.
    func add(waypoint: Record) throws(Failure)
    /// Tracks are numbered from 1. A point after `endTrack` begins the next.
    func add(point: Record, toTrack number: Int) throws(Failure)
    func endTrack() throws(Failure)
    /// Any other event with a place, such as entering a region.
    func add(event: Record) throws(Failure)
    func finish() throws(Failure)
}

/// Journals as waypoints and tracks.
package struct Journey {
    package static let defaultGap: Duration = .seconds(600)

    /// Every file that will be read.
    package private(set) var paths: [String] = []
    private var readers: [JournalReader] = []
    private let window: TimeWindow
    private let gap: Duration
    private let warn: (String) -> Void

    private static let mostReports: Int = 50

    /// Tracks break where no position came for longer than `gap`. `warn` hears of whatever is left out.
    package init(
        journals: [String], window: TimeWindow, gap: Duration = defaultGap, warn: @escaping (String) -> Void
    ) throws(Failure) {
        self.window = window
        self.gap = gap
        self.warn = warn
        // `fixes.log*` names the rotated files that `fixes.log` brings along anyway.
        let implied = Set(journals.flatMap { JournalFiles($0).rotated }.compactMap(Files.resolved))
        for journal in journals where !implied.contains(Files.resolved(journal) ?? journal) {
            let reader = try JournalReader(journal)
            readers.append(reader)
            paths += reader.paths
        }
    }

    func write(to writer: any JourneyWriter) throws(Failure) {
        var tracks = TrackSplitter(writer: writer, gap: gap)
        try read { record throws(Failure) in
            guard let record else { return try tracks.endTrack() }
            if record.name == .tag { try writer.add(waypoint: record) } else { try tracks.add(record) }
        }
        try writer.finish()
    }

    /// Gives each journal's records in order and then nil, and last of all the tags as they stand now.
    func read(_ take: (Record?) throws(Failure) -> Void) throws(Failure) {
        var book = TagBook()
        var tally = Tally()
        for var reader in readers {
            while let entry = try reader.next() {
                switch entry {
                case .damaged(let line):
                    tally.damaged += 1
                    if tally.damaged <= Self.mostReports { warn(line.message) }
                case .record(let record):
                    tally.records += 1
                    if record.name == .tag, let event = Event(record) { book.add(event) }
                    guard record.name != .tag else { continue }
                    if admits(record, &tally) { try take(record) }
                }
            }
            reader.warnings.forEach(warn)
            try take(nil)
        }
        for tag in book.tags {
            var record = tag.record(.add, at: tag.fixTime)
            record["action"] = nil
            record["fix_time"] = nil
            if admits(record, &tally) { try take(record) }
        }
        try report(tally)
    }

    private struct Tally {
        var records: Int = 0
        var places: Int = 0
        var damaged: Int = 0
        var undated: Int = 0
    }

    private func admits(_ record: Record, _ tally: inout Tally) -> Bool {
        // A board with no clock stamps `tracking` or `stopped` with any time, and they must still break a track.
        guard record.coordinate != nil else { return true }
        guard window.contains(record.time) else {
            if record.time.date == nil { tally.undated += 1 }
            return false
        }
        tally.places += 1
        return true
    }

    private func report(_ tally: Tally) throws(Failure) {
        let name = paths.last.map { $0 == "-" ? "Standard input" : $0.printable } ?? ""
        if tally.records == 0, tally.damaged > 0 {
            let advice = "A journal has one on each line. Pass an NMEA log through 'pinfix decode' first."
            throw Failure(.badData, "\(name) holds no pinfix record. \(advice)")
        }
        if tally.damaged > Self.mostReports { warn("Skipped \(String(tally.damaged)) damaged lines in all.") }
        if tally.undated > 0 {
            warn(
                "Left out \(String(tally.undated)) positions that have no date. Drop --since and --until to keep them.")
        } else if tally.places == 0 {
            warn("\(name) holds no position\(window.isUnbounded ? "" : " in that span of time").")
        }
    }
}

/// Decides which records are points of a track, and where one track ends.
private struct TrackSplitter {
    let writer: any JourneyWriter
    let gap: Duration
    var number: Int = 0
    /// The time of the open track's newest point.
    var previous: Timestamp?
    /// A decoded fix, which is a track's first point if another follows and a waypoint if none does.
    var held: Record?

    mutating func add(_ record: Record) throws(Failure) {
        switch record.name {
        case .searching, .tracking, .stopped, .lost, .error: try endTrack()
        case _ where record.coordinate == nil: break
        case .position: try extend(with: record)
        // `pinfix decode` writes a fix for every epoch, with neither of these keys.
        case .fix where record["reason"] == nil && record["address"] == nil: try extend(with: record)
        case .fix, .visit: try writer.add(waypoint: record)
        default: try writer.add(event: record)
        }
    }

    mutating func endTrack() throws(Failure) {
        if let held { try writer.add(waypoint: held) } else if previous != nil { try writer.endTrack() }
        held = nil
        previous = nil
    }

    private mutating func extend(with record: Record) throws(Failure) {
        if let previous, !(.zero...gap).contains(record.time.elapsed(since: previous)) { try endTrack() }
        defer { previous = record.time }
        if previous == nil, record.name == .fix {
            held = record
            return
        }
        if previous == nil || held != nil { number += 1 }
        if let held { try writer.add(point: held, toTrack: number) }
        held = nil
        try writer.add(point: record, toTrack: number)
    }
}
