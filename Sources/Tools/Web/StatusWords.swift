import Geo
import PinfixControl
import PinfixExport
import PinfixLocation
import PinfixRecords
import PinfixStatusView
import PinfixText

/// Words a status for the page, in the user's units. The page's script then only has to show it.
struct StatusWords {
    /// The colour of the headline.
    private enum Tone: String {
        case calm, busy, good, bad
    }

    let status: Status
    let units: Units

    /// Appends one JSON object.
    func append(to buffer: inout TextBuffer) {
        let summary = Summary(status: status, units: units)
        var words: Record = .bare
        words["headline"] = .text(headline.text)
        words["tone"] = .word(headline.tone.rawValue)
        words["progress"] = .nonEmpty(progress)
        words["signal"] = .nonEmpty(summary.signalText)
        words["goodStrength"] = .integer(Satellite.goodStrength)
        words["fairStrength"] = .integer(Satellite.fairStrength)
        addPosition(to: &words)
        addWatch(to: &words)
        buffer.openObject(with: words, isFirst: true)
        buffer.append(list: "troubles", of: summary.problems.map(Self.item))
        buffer.append(list: "units", of: units.mapItems)
        buffer.append(list: "satellites", of: status.satellites.map(Self.item))
        buffer.append(ascii: "}")
    }

    private var headline: (text: String, tone: Tone) {
        switch status.state {
        case .idle: ("Idle", .calm)
        case .searching: ("Searching", .busy)
        case .done: ("Fix found", .good)
        case .tracking: ("Tracking", .good)
        case .paused: ("Tracking, at rest", .good)
        case .lost: ("Signal lost", .bad)
        case .error: (status.problem?.code == .journal ? "Cannot write the journal" : "No fix", .bad)
        case .notRunning: ("The service is not running", .bad)
        }
    }

    private var progress: String? {
        if let left = status.warmUpLeft { return "steadying, at most \(left.spelledForPeople) more" }
        return status.nextSearch.map { "next search in " + $0.spelledForPeople }
    }

    private func addPosition(to words: inout Record) {
        guard let position = status.position?.place?.position else { return }
        words["accuracy"] = position.accuracy.map { .text(units.spelled(accuracy: $0.value)) }
        words["age"] = .text(status.age?.spelledForPeople.map { $0 + " ago" } ?? "of unknown age")
        words["speed"] = Summary(status: status, units: units).speedText.map { .text($0) }
    }

    private func addWatch(to words: inout Record) {
        words["isSounding"] = .flag(status.watch?.isSounding == true)
        words["alarm"] = status.watch?.cause.map { .text($0.message) }
        words["watchState"] = status.watch.map { .text(watchState($0)) }
        guard let detail = status.watchDetail else { return }
        words["radius"] = .text(units.spelled(distance: detail.region.radius.value))
        guard let reading = detail.reading else { return }
        let distance = "\(units.spelled(distance: reading.distance.value)) \(reading.bearing.compassPoint)"
        words["distance"] = .text((status.watch?.hedge ?? "") + distance)
        words["limit"] = .text(units.spelled(distance: reading.limit.value))
    }

    private func watchState(_ watch: WatchState) -> String {
        switch watch {
        case .off: return "The anchor watch is NOT running"
        case .waiting: return "The anchor watch waits for a fix inside its circle"
        case .on: return "The anchor watch is on"
        case .alarm(_, isSilenced: false): return "Anchor alarm"
        case .alarm(_, isSilenced: true):
            let left = status.watchDetail?.snoozeLeft
            return left.map { "Alarm silenced for \($0.spelledForPeople) more" } ?? "Alarm silenced"
        }
    }

    private static func item(for row: Row) -> Record {
        var item: Record = .bare
        item["text"] = .text(row.text)
        item["isError"] = .flag(row.isError)
        return item
    }

    /// The status has the rest of each satellite, in the same order.
    private static func item(for satellite: Satellite) -> Record {
        var item: Record = .bare
        item["label"] = .text(satellite.label)
        return item
    }
}
