import Geo
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText

/// A move from one stop to the next.
struct Trip {
    /// A place and its time.
    struct End {
        var time: Timestamp
        var coordinate: Coordinate
        var address: String?
        let accuracy: Double
        let speed: Double?
        /// The fix of mode `once`, which says nothing of the time before or after it.
        let isSearchResult: Bool
        let isClockUnsynced: Bool

        init?(_ record: Record) {
            guard let place = record.coordinate else { return nil }
            time = record.time
            coordinate = place
            address = record.text("address")
            accuracy = max(record.number("accuracy_m") ?? 10, 0)
            speed = record.number("speed_mps")
            isSearchResult = record.name == .fix && record["reason"] != nil
            isClockUnsynced = record["clock"] != nil
        }

        func metres(to other: End) -> Double { coordinate.distance(to: other.coordinate).value }

        func seconds(since other: End) -> Double { time.elapsed(since: other.time).inSeconds }

        /// How far apart two fixes of one place may lie.
        func doubt(with other: End) -> Double { 15 + 2 * (accuracy + other.accuracy) }

        /// Takes the place and address of a better fix of the same stop, so that a stop has one name.
        mutating func name(after other: End) {
            guard other.address != nil, metres(to: other) <= doubt(with: other) + 15 else { return }
            coordinate = other.coordinate
            address = other.address
        }
    }

    var from: End
    var to: End
    private(set) var metres: Double = 0
    /// The part of `metres` for which the way is not known.
    private(set) var straightMetres: Double = 0
    /// On the other part. Nil if there is none.
    private(set) var secondsMoving: Double?
    /// The farthest that it got from its start.
    private(set) var reach: Double = 0
    /// Only its ends are known: it took place at some time between theirs.
    var isUnseen: Bool = false
    /// It was under way at its first fix.
    var leftEarlier: Bool = false
    /// The journal ends before any sign of a stop.
    var isUnfinished: Bool = false

    init(from start: End) {
        from = start
        to = start
    }

    /// `moving` is nil for a step whose way is not known.
    mutating func extend(from start: End, to end: End, moving: Double?) {
        // Whatever wander lay between `to` and `start` counts as one step.
        let length = to.metres(to: start) + start.metres(to: end)
        metres += length
        if let moving { secondsMoving = (secondsMoving ?? 0) + moving } else { straightMetres += length }
        reach = max(reach, from.metres(to: end))
        to = end
    }
}

extension Trip {
    var record: Record {
        var record = Record(time: from.time, event: "trip")
        record["end"] = .time(to.time)
        record["distance_m"] = .rounded(metres, decimals: 0)
        record["straight_m"] = .rounded(straightMetres, decimals: 0)
        record["moving_s"] = .rounded(secondsMoving, decimals: 0)
        for (key, end) in [("from", from), ("to", to)] {
            record[key] = .nonEmpty(end.address)
            record[key + "_lat"] = .degrees(end.coordinate.latitude)
            record[key + "_lon"] = .degrees(end.coordinate.longitude)
        }
        for (key, isSet) in [("unseen", isUnseen), ("left_earlier", leftEarlier), ("unfinished", isUnfinished)] {
            record[key] = isSet ? .flag(true) : nil
        }
        record["clock"] = from.isClockUnsynced || to.isClockUnsynced ? .word("unsynced") : nil
        return record
    }

    /// The line for people. It names the year if that is not `thisYear`.
    func line(thisYear: Int?) -> String {
        let start = LocalTime(from.time)
        let end = LocalTime(to.time)
        func spelled(_ time: LocalTime) -> String {
            time.year == thisYear ? time.spelled : "\(time.spelledDay) \(String(time.year)) \(time.spelledTime)"
        }
        let first = start.map(spelled) ?? from.time.iso8601
        let second = end.map { $0.date == start?.date ? $0.spelledTime : spelled($0) } ?? to.time.iso8601
        let moving = secondsMoving.map { Self.spelled(seconds: $0) + " moving" } ?? ""
        let line =
            "\(first) to \(second)  \(Self.spelled(metres: metres).padded(to: 8))  \(moving.padded(to: 17))  "
            + "\(from.label) → \(to.label)"
        return doubts.isEmpty ? line : "\(line)  (\(doubts.joined(separator: "; ")))"
    }

    private var doubts: [String] {
        var doubts: [String] = []
        if isUnseen {
            doubts.append("a straight line, at some time in between")
        } else if secondsMoving == nil {
            doubts.append("straight lines between fixes, and rough times")
        } else if straightMetres >= 1 {
            doubts.append("\(Self.spelled(metres: straightMetres)) of it in a straight line, not timed")
        }
        if leftEarlier { doubts.append("left earlier") }
        if isUnfinished { doubts.append("no stop recorded") }
        if from.isClockUnsynced || to.isClockUnsynced { doubts.append("the clock was not set") }
        return doubts
    }

    private static func spelled(metres: Double) -> String {
        metres < 999.5 ? metres.spelled(decimals: 0) + " m" : (metres / 1000).spelled(decimals: 1) + " km"
    }

    private static func spelled(seconds: Double) -> String {
        guard let minutes = Int(exactly: (seconds / 60).rounded()), seconds >= 59.5 else {
            return seconds.spelled(decimals: 0) + " s"
        }
        return minutes < 60 ? "\(String(minutes)) min" : "\(String(minutes / 60)) h \(String(minutes % 60)) min"
    }
}

extension Trip.End {
    fileprivate var label: String {
        address?.printable
            ?? "\(coordinate.latitude.spelled(decimals: 5)), \(coordinate.longitude.spelled(decimals: 5))"
    }
}

extension String {
    fileprivate func padded(to width: Int) -> String { String(repeating: " ", count: max(width - count, 0)) + self }
}

extension Journey {
    /// Prints each trip that touches `span`, whole, and returns how many there were.
    package func printTrips(touching span: TimeWindow, format: RecordFormat) throws(Failure) -> Int {
        let thisYear = LocalTime(Timestamp(unixMilliseconds: Clocks.wall.wholeMilliseconds))?.year
        var finder = TripFinder()
        var count = 0
        func show(_ trips: [Trip]) throws(Failure) {
            for trip in trips where span.touches(from: trip.from.time, to: trip.to.time) {
                count += 1
                try Console.print(format == .json ? trip.record.line(.json) : trip.line(thisYear: thisYear))
            }
        }
        try read { record throws(Failure) in
            try show(record.map { finder.take($0) } ?? finder.finish())
            if record == nil { finder = TripFinder() }
        }
        return count
    }
}
