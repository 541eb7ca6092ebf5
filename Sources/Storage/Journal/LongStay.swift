import PinfixHistory
import PinfixLocation
import PinfixRecords

/// Follows a long stay back to its arrival, and parses only a few of its positions on the way.
///
/// A box with a heartbeat or an anchor watch may write thousands of positions in one place. Only the oldest of them
/// matter, but which those are is known only afterwards. So the lines are held back unparsed, and let go once an
/// older one has shown that the stay goes on.
struct LongStay {
    /// One position in this many is parsed. As many again are held, which covers an arrival and the way to it.
    private static let stride: Int = 64

    /// Newest first.
    private var held: [(bytes: ArraySlice<UInt8>, isPosition: Bool)] = []

    /// Takes the next older line.
    mutating func add(_ line: ArraySlice<UInt8>, isPosition: Bool, to recent: inout RecentEvents) {
        held.append((line, isPosition))
        let isFull = held.count == 2 * Self.stride
        guard isFull || !isPosition else { return }
        var trial = recent
        Self.add(line, to: &trial)
        if trial.knowsStay { return finish(&recent) }
        guard isFull else { return }
        for line in held.prefix(Self.stride) where !line.isPosition { Self.add(line.bytes, to: &recent) }
        held.removeFirst(Self.stride)
    }

    /// Adds all the lines that are still held.
    mutating func finish(_ recent: inout RecentEvents) {
        for line in held { Self.add(line.bytes, to: &recent) }
        held = []
    }

    private static func add(_ line: ArraySlice<UInt8>, to recent: inout RecentEvents) {
        guard case .record(let record, _) = JournalLine(line, isEnded: true), let event = Event(record) else { return }
        recent.add(older: event)
    }
}
