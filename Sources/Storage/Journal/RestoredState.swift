import PinfixLocation
import PinfixRecords

/// What the end of the journal says about the run before this one.
///
/// The journal is the only store, so nothing can disagree with it after a power cut.
package struct RestoredState {
    /// How far back to look. Years of failed searches must not slow the start.
    private static let mostRecords: Int = 2000
    /// These are counted apart: a boat that swings at anchor writes thousands a day, and no position.
    private static let mostHeadings: Int = 100_000

    package private(set) var wasTracking: Bool = false
    package private(set) var lastPosition: Event?

    /// `next` gives the journal's records, newest first.
    package init(next: () -> Record?) {
        var verdict: Bool?
        var records = 0
        var headings = 0
        while records < Self.mostRecords, headings < Self.mostHeadings {
            guard verdict == nil || lastPosition == nil, let record = next() else { break }
            if record.name == .heading { headings += 1 } else { records += 1 }
            verdict = verdict ?? Self.showsTracking(record)
            if lastPosition == nil, record.locatesReceiver { lastPosition = Event(record) }
        }
        wasTracking = verdict ?? false
    }

    package init(journal path: String) {
        var reader = try? BackwardReader(path)
        self.init { try? reader?.next() }
    }

    private static func showsTracking(_ record: Record) -> Bool? {
        switch record.name {
        case .tracking, .position, .lost, .found, .paused, .resumed, .visit, .heading: true
        case .searching, .fix, .stopped: false
        case .error, .enter, .exit, .inside, .tag, .warning, nil: nil
        }
    }
}
