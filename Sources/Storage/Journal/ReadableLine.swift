import Geo
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText

/// An event in a few words, as a line of `where.txt` and `pinfix log`. The address comes first.
package struct ReadableLine: Sendable {
    private let time: Timestamp
    private let summary: String

    /// Returns nil for an event that gets no line: a heading, a tag that pruning repeats, and a track's position,
    /// unless `withPositions`.
    package init?(_ event: Event, withPositions: Bool = false) {
        if event.name == .position, !withPositions { return nil }
        guard var parts = Self.parts(of: event.kind) else { return nil }
        if event.isClockUnsynced { parts.append("(clock not set)") }
        time = event.time
        summary = parts.compactMap { $0?.printable }.joined(separator: "  ")
    }

    /// The line in local time, without a line end. It shows the year unless that is `thisYear`.
    /// Finding the local time reads the time zone's file, so the event loop must not call this.
    package func text(thisYear: Int?) -> String {
        "\(LocalTime(time)?.spelled(thisYear: thisYear) ?? time.iso8601)  \(summary)"
    }

    private static func parts(of kind: Event.Kind) -> [String?]? {
        switch kind {
        case .searching: ["Searching"]
        case .tracking: ["Tracking"]
        case .stopped: ["Stopped"]
        case .error(let problem): ["Error: " + oneLine(problem)]
        case .warning(let problem): ["Warning: " + oneLine(problem)]
        case .lost(let problem): ["Lost: " + oneLine(problem)]
        case .alarm(.raised, let alarm): ["ALARM: " + alarm.cause.message]
        case .alarm(.silenced, _): ["Alarm silenced"]
        case .alarm(.cleared, let alarm): ["Alarm for \(alarm.region.name.cited) is over"]
        case .fix(let place, _, _, _), .position(let place): parts(of: place)
        case .found(let place): parts(of: place, "found again")
        case .paused(let place): parts(of: place, "standing")
        case .resumed(let place): parts(of: place, "moving again")
        case .visit(let place, let stay):
            parts(of: place, stay.duration > .zero ? "stayed \(stay.duration.spelledForPeople)" : "stayed")
        case .region(.enter, let region, let place): parts(of: place, "entered \(region.name.cited)")
        case .region(.exit, let region, let place): parts(of: place, "left \(region.name.cited)")
        case .region(.inside, let region, let place): parts(of: place, "inside \(region.name.cited)")
        case .tag(let tag, let action, let oldName): parts(of: tag, action, oldName: oldName)
        case .heading: nil
        }
    }

    private static func parts(of place: Place, _ note: String? = nil) -> [String?] {
        let accuracy = place.position.accuracy.map(spelled) ?? "accuracy unknown"
        return [place.address?.text, note, accuracy, spelled(place.position.fix.coordinate)]
    }

    private static func parts(of tag: Tag, _ action: Tag.Action, oldName: String?) -> [String?]? {
        let name = tag.name.cited
        let note: String
        switch action {
        case .add: note = tag.isStale ? "tagged \(name) on an old fix" : "tagged \(name)"
        case .edit, .move: note = "tag \(name) changed"
        case .rename: note = "tag \(oldName?.cited ?? "") renamed \(name)"
        case .remove: return ["Tag \(name) removed"]
        case .keep: return nil
        }
        return [tag.address?.text, note, tag.accuracy.map(spelled), spelled(tag.coordinate)]
    }

    /// A message about the settings has a line for each mistake.
    private static func oneLine(_ problem: Problem) -> String {
        problem.message.split(separator: "\n").joined(separator: " ")
    }

    private static func spelled(_ accuracy: Metres) -> String {
        "±\(accuracy.value.spelled(decimals: accuracy.value < 1 ? 1 : 0)) m"
    }

    private static func spelled(_ coordinate: Coordinate) -> String {
        var buffer = TextBuffer()
        buffer.append(coordinate.latitude, decimals: 5)
        buffer.append(", ")
        buffer.append(coordinate.longitude, decimals: 5)
        return buffer.string
    }
}
