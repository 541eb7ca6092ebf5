import PinfixHistory
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixTextFile

/// What the newest records of a journal say. It reads backwards, and only as far as it has to.
package struct JournalEnd {
    /// How far back to read.
    package enum Reach {
        /// To the newest position, however old it is. `history.alarms` and `history.wasTracking` may be incomplete.
        case lastPosition
        /// Until all of `history` is known, but within limits, so that a long journal cannot delay the service's start.
        case wholeHistory
    }

    /// Years of failed searches may follow the last position.
    private static let mostParsedLines: Int = 2000
    /// A boat that swings at anchor writes thousands of headings a day, and a heartbeat as many positions in a month.
    private static let mostLines: Int = 100_000
    /// An alarm is looked for only this far back, unless the `AlarmFlag` says that there has been one.
    private static let mostLinesToAlarm: Int = 10_000
    /// If the open stay has more records than this, `LongStay` looks for its beginning.
    private static let longestParsedStay: Int = 200

    package private(set) var history: History = History()
    /// The newest record of any kind.
    package private(set) var newestRecord: Record?
    /// The form in which `newestRecord` is written.
    package private(set) var format: RecordFormat?
    /// The record of `history.lastPosition`, with any keys that this release does not know.
    package private(set) var lastPositionRecord: Record?

    /// A journal that does not exist has no records.
    package init(_ path: String, reach: Reach = .lastPosition) throws(Failure) {
        var reader = try BackwardReader(path)
        var recent = RecentEvents()
        var stay = LongStay()
        var lineCount = 0
        var parsedCount = 0
        let hasHadAlarm = reach == .wholeHistory && AlarmFlag(besideJournal: path).isSet
        func hasReadEnough() -> Bool {
            if reach == .lastPosition { return recent.knowsLastPosition }
            let needsMore = hasHadAlarm || !recent.knowsLastPosition || !recent.knowsStay
            let mostLines = needsMore ? Self.mostLines : Self.mostLinesToAlarm
            return recent.isComplete || lineCount >= mostLines || parsedCount >= Self.mostParsedLines
        }
        func nextLine() throws(Failure) -> (bytes: ArraySlice<UInt8>, isEnded: Bool)? {
            // If an old file cannot be read, the service still restores what the newer ones say.
            if reach == .wholeHistory { return try? reader.nextLine() }
            return try reader.nextLine()
        }
        while !hasReadEnough(), let line = try nextLine() {
            lineCount += 1
            if Self.addsNothing(line.bytes, to: recent) { continue }
            if parsedCount >= Self.longestParsedStay, recent.knowsLastPosition, !recent.knowsStay {
                let isPosition = Self.isPosition(line.bytes)
                if !isPosition { parsedCount += 1 }
                stay.add(line.bytes, isPosition: isPosition, to: &recent)
                continue
            }
            parsedCount += 1
            guard case .record(let record, let form) = JournalLine(line.bytes, isEnded: line.isEnded) else { continue }
            if newestRecord == nil {
                newestRecord = record
                format = form
            }
            guard let event = Event(record) else { continue }
            if event.place != nil, lastPositionRecord == nil { lastPositionRecord = record }
            recent.add(older: event)
        }
        stay.finish(&recent)
        history = recent.history
    }

    /// Most lines are positions and headings, of which only the newer ones matter. The others need not be parsed.
    private static func addsNothing(_ line: ArraySlice<UInt8>, to recent: RecentEvents) -> Bool {
        guard recent.knowsTracking else { return false }
        if names(#""heading""#, or: "Z heading ", line) { return true }
        return recent.knowsLastPosition && recent.knowsStay && isPosition(line)
    }

    private static func isPosition(_ line: ArraySlice<UInt8>) -> Bool { names(#""position""#, or: "Z position ", line) }

    private static func names(_ inJSON: StaticString, or inText: StaticString, _ line: ArraySlice<UInt8>) -> Bool {
        // In both forms, the time and the event's name fit into this many bytes.
        let start = line.prefix(56)
        return start.contains(text: start.first == UInt8(ascii: "{") ? inJSON : inText)
    }
}

extension History {
    /// The state at the end of a journal, found in bounded time. It is empty if the journal cannot be read.
    package init(endOf path: String) {
        self = (try? JournalEnd(path, reach: .wholeHistory))?.history ?? History()
        lastFixNumber = max(lastFixNumber, FixNumberFile(besideJournal: path).read() ?? 0)
    }
}
