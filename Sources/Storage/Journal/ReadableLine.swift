import Geo
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText

extension Record {
    /// A line of `where.txt` and `pinfix log`.
    package static func readableLine(_ summary: String, at time: Timestamp) -> String {
        "\(LocalTime(time)?.spelled ?? time.iso8601)  \(summary)"
    }

    /// What the record says, in a few words and with the address first. Nil for one that tells people nothing new.
    package func summary(withPositions: Bool = false) -> String? {
        let region = text("region")?.cited ?? "a region"
        let parts: [String?]
        switch name {
        case .searching: parts = ["Searching"]
        case .tracking: parts = ["Tracking"]
        case .stopped: parts = ["Stopped"]
        case .error: parts = [problem("Error")]
        case .warning: parts = [problem("Warning")]
        case .alarm: parts = [problem("ALARM")]
        case .silenced: parts = ["Alarm silenced"]
        case .cleared: parts = ["Alarm for \(region) is over"]
        case .lost: parts = [problem("Lost")]
        case .fix: parts = place()
        case .position: parts = withPositions ? place() : []
        case .found: parts = place("found again")
        case .paused: parts = place("standing")
        case .resumed: parts = place("moving again")
        case .visit: parts = place("stayed" + (seconds("duration_s").map { " " + $0.spelledForPeople } ?? ""))
        case .enter: parts = place("entered \(region)")
        case .exit: parts = place("left \(region)")
        case .inside: parts = place("inside \(region)")
        case .tag: parts = tagParts
        case .heading, nil: parts = []
        }
        guard !parts.isEmpty else { return nil }
        let doubt = self["clock"] == nil ? nil : "(clock not set)"
        return (parts + [doubt]).compactMap { $0?.printable }.joined(separator: "  ")
    }

    /// Several mistakes in the settings come as several lines of one message.
    private func problem(_ label: String) -> String {
        label + ": " + (text("message") ?? text("code") ?? "").split(separator: "\n").joined(separator: " ")
    }

    private var tagParts: [String?] {
        let tag = text("name")?.cited ?? ""
        return switch text("action").flatMap(Tag.Action.init) ?? .add {
        case .add: place("tagged \(tag)" + (self["stale"] == .flag(true) ? " on an old fix" : ""))
        case .edit, .move: place("tag \(tag) changed")
        case .rename: place("tag \(text("old_name")?.cited ?? "") renamed \(tag)")
        case .remove: ["Tag \(tag) removed"]
        case .keep: []
        }
    }

    private func place(_ note: String? = nil) -> [String?] {
        let accuracy = number("accuracy_m").map { "±\($0.spelled(decimals: $0 < 1 ? 1 : 0)) m" }
        let position = coordinate.map { coordinate in
            var buffer = TextBuffer()
            buffer.append(coordinate.latitude, decimals: 5)
            buffer.append(", ")
            buffer.append(coordinate.longitude, decimals: 5)
            return buffer.string
        }
        return [text("address"), note, accuracy ?? (name == .tag ? nil : "accuracy unknown"), position]
    }
}
