import Geo
import PinfixMotion

/// Groups the points of one journal into the tracks of a GPX file: one for each trip, and others for what is left.
///
/// A trip is known only long after its points have been spooled. So this notes where in the spool each few minutes of
/// points lie, which takes little memory, and groups those stretches once the trips are known.
struct TrackLayout {
    struct Track {
        let start: Timestamp
        /// The index of the trip. Nil for points that belong to none, such as a boat's swing at anchor.
        let trip: Int?
        /// The bytes of each segment in the spool.
        var segments: [Range<Int>]
        var pointCount: Int
    }

    /// Consecutive points with no gap between them.
    private struct Stretch {
        let start: Timestamp
        var end: Timestamp
        var bytes: Range<Int>
        var pointCount: Int = 1
        let followsGap: Bool
    }

    /// In milliseconds. It is less than the stop between two trips, so that no stretch has points of both.
    private static let longestStretch: Int64 = 120_000

    private var stretches: [Stretch] = []
    private var hasGap: Bool = true

    /// `bytes` is where the point lies in the spool.
    mutating func add(pointAt time: Timestamp, bytes: Range<Int>) {
        let last = stretches.count - 1
        if !hasGap, time.milliseconds(since: stretches[last].start) < Self.longestStretch {
            stretches[last].end = time
            stretches[last].bytes = stretches[last].bytes.lowerBound..<bytes.upperBound
            stretches[last].pointCount += 1
        } else {
            stretches.append(Stretch(start: time, end: time, bytes: bytes, followsGap: hasGap))
        }
        hasGap = false
    }

    /// Notes a lost signal, a restart or a long pause after the newest point.
    mutating func addGap() { hasGap = true }

    func tracks(of trips: [Trip]) -> [Track] {
        let timetable = Timetable(trips)
        var tracks: [Track] = []
        var previous: Stretch?
        for stretch in stretches {
            let trip = timetable.trip(from: stretch.start, to: stretch.end)
            if let previous, tracks.last?.trip == trip, Self.joins(stretch, to: previous, isInTrip: trip != nil) {
                tracks[tracks.count - 1].add(
                    stretch.bytes, pointCount: stretch.pointCount, afterGap: stretch.followsGap)
            } else {
                tracks.append(
                    Track(start: stretch.start, trip: trip, segments: [stretch.bytes], pointCount: stretch.pointCount))
            }
            previous = stretch
        }
        return tracks
    }

    /// Only a trip's track goes on across a gap.
    private static func joins(_ stretch: Stretch, to previous: Stretch, isInTrip: Bool) -> Bool {
        guard stretch.followsGap else { return true }
        return isInTrip && stretch.start.milliseconds(since: previous.end) >= -Sample.longestCorrection
    }
}

extension TrackLayout.Track {
    /// A gap begins a new segment, except after the first point: some importers refuse a first segment of one point.
    fileprivate mutating func add(_ bytes: Range<Int>, pointCount added: Int, afterGap: Bool) {
        let continued = afterGap && pointCount > 1 ? nil : segments.popLast()
        segments.append((continued ?? bytes).lowerBound..<bytes.upperBound)
        pointCount += added
    }
}

/// Finds the trip that was under way at a time.
private struct Timetable {
    /// In milliseconds. Points this near to a trip's start or end go with it, such as the first fix after power-on.
    private static let margin: Int64 = 300_000

    /// In the order of their ends.
    private var spans: [(start: Int64, end: Int64, trip: Int)] = []

    /// A trip of which only the ends are known has no points of its own, and is left out.
    init(_ trips: [Trip]) {
        for (index, trip) in trips.enumerated() where !trip.isUnseen {
            let start = trip.from.time.sortKey
            let end = trip.to.time.sortKey
            if end < start, trip.to.time.date == nil {
                // A trip with no date has passed midnight.
                spans += [(start, Timestamp.millisecondsPerDay, index), (0, end, index)]
            } else {
                spans.append((start, end, index))
            }
        }
        spans.sort { $0.end < $1.end }
    }

    /// The index of the trip that is nearest to this span of time, if that is within `margin`.
    func trip(from start: Timestamp, to end: Timestamp) -> Int? {
        let next = firstSpan(endingAtOrAfter: start.sortKey)
        let neighbours = spans[max(next - 1, 0)..<min(next + 1, spans.count)]
        let gaps = neighbours.map { (length: max($0.start - end.sortKey, start.sortKey - $0.end), trip: $0.trip) }
        return gaps.filter { $0.length <= Self.margin }.min { $0.length < $1.length }?.trip
    }

    private func firstSpan(endingAtOrAfter time: Int64) -> Int {
        var low = 0
        var high = spans.count
        while low < high {
            let middle = (low + high) / 2
            if spans[middle].end < time { low = middle + 1 } else { high = middle }
        }
        return low
    }
}

extension Timestamp {
    /// Milliseconds since 1970, or since midnight for a time with no date.
    var sortKey: Int64 { unixMilliseconds ?? Int64(millisecondOfDay) }
}
