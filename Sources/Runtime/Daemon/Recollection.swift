import Geo
import PinfixJournal
import PinfixRecords
import PinfixText

/// What the end of the journal says about the run before this one.
///
/// The journal is the only store, so nothing can disagree with it after a power cut.
package struct Recollection {
    /// How far back to look. Years of failed searches must not slow the start.
    private static let mostRecords: Int = 2000
    /// These are counted apart: a boat that swings at anchor writes thousands a day, and no position.
    private static let mostHeadings: Int = 100_000

    package private(set) var wasTracking: Bool = false
    package private(set) var lastPosition: Record?

    package init() {}

    /// `next` gives the journal's records, newest first.
    package init(next: () -> Record?) {
        var verdict: Bool?
        var records = 0
        var headings = 0
        while records < Self.mostRecords, headings < Self.mostHeadings {
            guard verdict == nil || lastPosition == nil, let record = next() else { break }
            if record.event == "heading" { headings += 1 } else { records += 1 }
            verdict = verdict ?? Self.showsTracking(record)
            if lastPosition == nil, record.locatesReceiver { lastPosition = record }
        }
        wasTracking = verdict ?? false
    }

    package init(journal path: String) {
        var reader = try? BackwardReader(path)
        self.init { try? reader?.next() }
    }

    /// Those of `regions` whose state the journal knows, and the names of the ones that held the receiver.
    func states(of regions: [Region]) -> (known: [Region], inside: Set<String>) {
        guard wasTracking, let record = lastPosition, let place = record.coordinate else { return ([], []) }
        let listed = record.text("regions") ?? ""
        let inside = Set(listed.unicodeScalars.split(separator: ",").map { String($0).trimmed })
        let margin = Metres(max(record.number("accuracy_m") ?? 0, 50))
        // A region that lay all round the receiver and was not named has been added since.
        let known = regions.filter {
            inside.contains($0.name) || $0.radius - place.distance(to: $0.centre) < min(margin, $0.radius * 0.5)
        }
        return (known, inside)
    }

    private static func showsTracking(_ record: Record) -> Bool? {
        switch record.event {
        case "tracking", "position", "lost", "found", "paused", "resumed", "visit", "heading": true
        case "searching", "fix", "stopped": false
        default: nil
        }
    }
}
