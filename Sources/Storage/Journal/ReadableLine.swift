import Geo
import PinfixLinux
import PinfixLocation
import PinfixMotion
import PinfixRecords
import PinfixText

/// An event in a few words, as a line of `where.txt` and `pinfix log`. The address comes first.
package struct ReadableLine: Sendable {
    private enum Part {
        case words(String)
        /// These two are worded last, when the units are known.
        case accuracy(Metres)
        case alarm(Alarm)
    }

    private let time: Timestamp
    private var parts: [Part]

    /// Returns nil for an event that never gets a line: a heading, and a tag that pruning repeats.
    package init?(_ event: Event) {
        guard let parts = Self.parts(of: event.kind) else { return nil }
        self.init(parts, for: event)
    }

    /// A line that says that the event's place is the last one known. Returns nil if the event has no place.
    package init?(lastPosition event: Event) {
        guard let place = event.place else { return nil }
        self.init(Self.parts(of: place, "last position"), for: event)
    }

    private init(_ parts: [Part], for event: Event) {
        time = event.time
        self.parts = parts
        if event.isClockUnsynced { self.parts.append(.words("(clock not set)")) }
    }

    /// The line in local time, without a line end. It shows the year unless that is `thisYear`.
    /// Finding the local time reads the time zone's file, so the event loop must not call this.
    package func text(thisYear: Int?, units: Units) -> String {
        var text = LocalTime(time)?.spelled(thisYear: thisYear) ?? time.iso8601
        for part in parts {
            switch part {
            case .words(let words): text += "  " + words.printable
            case .accuracy(let accuracy): text += "  " + units.spelled(accuracy: accuracy.value)
            case .alarm(let alarm): text += "  ALARM: " + alarm.message(in: units)
            }
        }
        return text
    }

    /// Whether `written` is this line, with or without its year, and in any units.
    func isWritten(as written: String) -> Bool {
        [LocalTime(time)?.year, nil].contains { year in
            Units.allCases.contains { text(thisYear: year, units: $0) == written }
        }
    }

    private static func parts(of kind: Event.Kind) -> [Part]? {
        switch kind {
        case .searching: words("Searching")
        case .tracking: words("Tracking")
        case .stopped: words("Stopped")
        case .error(let problem): words("Error: " + oneLine(problem))
        case .warning(let problem): words("Warning: " + oneLine(problem))
        case .lost(let problem): words("Lost: " + oneLine(problem))
        case .alarm(.raised, let alarm): [.alarm(alarm)]
        case .alarm(.silenced, _): words("Alarm silenced")
        case .alarm(.cleared, let alarm): words("Alarm for \(alarm.region.name.cited) is over")
        case .fix(let place, _, _, let origin): parts(of: place, origin.number.map { "Fix \(String($0))" })
        case .position(let place): parts(of: place)
        case .found(let place): parts(of: place, "found again")
        case .paused(let place): parts(of: place, "standing")
        case .resumed(let place): parts(of: place, "moving again")
        case .visit(let place, let stay): parts(of: place, note(forStayOf: stay.duration))
        case .region(.enter, let region, let place): parts(of: place, "entered \(region.name.cited)")
        case .region(.exit, let region, let place): parts(of: place, "left \(region.name.cited)")
        case .region(.inside, let region, let place): parts(of: place, "inside \(region.name.cited)")
        case .tag(let tag, let action, let oldName): parts(of: tag, action, oldName: oldName)
        case .heading: nil
        }
    }

    private static func parts(of place: Place, _ note: String? = nil) -> [Part] {
        let accuracy = place.position.accuracy.map(Part.accuracy) ?? .words("accuracy unknown")
        return words(place.address?.text, note) + [accuracy, .words(spelled(place.position.fix.coordinate))]
    }

    private static func parts(of tag: Tag, _ action: Tag.Action, oldName: String?) -> [Part]? {
        let name = tag.name.cited
        let note: String
        switch action {
        case .add: note = tag.isStale ? "tagged \(name) on an old fix" : "tagged \(name)"
        case .edit, .move: note = "tag \(name) changed"
        case .rename: note = "tag \(oldName?.cited ?? "") renamed \(name)"
        case .remove: return words("Tag \(name) removed")
        case .keep: return nil
        }
        var parts = words(tag.address?.text, note)
        if let accuracy = tag.accuracy { parts.append(.accuracy(accuracy)) }
        return parts + words(spelled(tag.coordinate))
    }

    /// "stayed 2 h 59 min", or from two days on "stayed 3 days".
    private static func note(forStayOf duration: Duration) -> String {
        guard duration > .zero else { return "stayed" }
        return "stayed " + (duration < .seconds(2 * 86_400) ? duration.spelledToTheMinute : duration.spelledForPeople)
    }

    /// A part for each text that is there.
    private static func words(_ texts: String?...) -> [Part] { texts.compactMap { $0.map(Part.words) } }

    /// A message about the settings has a line for each mistake.
    private static func oneLine(_ problem: Problem) -> String {
        problem.message.split(separator: "\n").joined(separator: " ")
    }

    private static func spelled(_ coordinate: Coordinate) -> String {
        var buffer = TextBuffer()
        buffer.append(coordinate.latitude, decimals: 5)
        buffer.append(", ")
        buffer.append(coordinate.longitude, decimals: 5)
        return buffer.string
    }
}
