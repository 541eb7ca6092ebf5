import Geo
import PinfixLinux
import PinfixRecords
import PinfixText

extension Trip {
    /// What `--format json` prints.
    var record: Record {
        var record = Record(time: from.time, event: "trip")
        record["end"] = .time(to.time)
        record["distance_m"] = .rounded(metres, decimals: 0)
        record["straight_m"] = .rounded(straightMetres, decimals: 0)
        record["moving_s"] = .rounded(secondsMoving, decimals: 0)
        record["from"] = .nonEmpty(from.address)
        record["from_lat"] = .degrees(from.coordinate.latitude)
        record["from_lon"] = .degrees(from.coordinate.longitude)
        record["to"] = .nonEmpty(to.address)
        record["to_lat"] = .degrees(to.coordinate.latitude)
        record["to_lon"] = .degrees(to.coordinate.longitude)
        if isUnseen { record["unseen"] = .flag(true) }
        if leftEarlier { record["left_earlier"] = .flag(true) }
        if isUnfinished { record["unfinished"] = .flag(true) }
        if isClockUnsynced { record["clock"] = .word("unsynced") }
        return record
    }

    /// The line for people to read. A time shows its year if that is not `thisYear`.
    func line(thisYear: Int?) -> String {
        let distance = Self.spelled(metres: metres).rightAligned(in: 8)
        let moving = (secondsMoving.map { Self.spelled(seconds: $0) + " moving" } ?? "").rightAligned(in: 17)
        let line = "\(times(thisYear: thisYear))  \(distance)  \(moving)  \(from.label) → \(to.label)"
        return caveats.isEmpty ? line : "\(line)  (\(caveats.joined(separator: "; ")))"
    }

    /// "Fri 25 Dec 09:00 to 09:06". The end has its own day only if that differs from the start's.
    private func times(thisYear: Int?) -> String {
        func spelled(_ time: Timestamp) -> String { LocalTime(time)?.spelled(thisYear: thisYear) ?? time.iso8601 }
        if let end = LocalTime(to.time), end.date == LocalTime(from.time)?.date {
            return "\(spelled(from.time)) to \(end.spelledTime)"
        }
        return "\(spelled(from.time)) to \(spelled(to.time))"
    }

    private var isClockUnsynced: Bool { from.isClockUnsynced || to.isClockUnsynced }

    /// What is not known about the trip.
    private var caveats: [String] {
        var caveats: [String] = []
        if isUnseen {
            caveats.append("a straight line, at some time in between")
        } else if secondsMoving == nil {
            caveats.append("straight lines between fixes, and rough times")
        } else if straightMetres >= 1 {
            caveats.append("\(Self.spelled(metres: straightMetres)) of it in a straight line, not timed")
        }
        if leftEarlier { caveats.append("left earlier") }
        if isUnfinished { caveats.append("no stop recorded") }
        if isClockUnsynced { caveats.append("the clock was not set") }
        return caveats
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

extension TripPoint {
    fileprivate var label: String {
        address?.printable
            ?? "\(coordinate.latitude.spelled(decimals: 5)), \(coordinate.longitude.spelled(decimals: 5))"
    }
}

extension String {
    fileprivate func rightAligned(in width: Int) -> String {
        String(repeating: " ", count: max(width - count, 0)) + self
    }
}
