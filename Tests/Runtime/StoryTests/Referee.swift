import Geo
import PinfixGPIO
import PinfixRecords

/// A promise that a story broke.
struct Foul: Error {
    enum Promise {
        case searchEnds, oneOutcome, ownAddress, freshFix, noOldPlace, ledAgrees, portCloses, loopSleeps, nothingLost
        case watchRuns, alarmIsHeard, hookFollows
    }

    let promise: Promise
    let detail: String

    static func unless(_ holds: Bool, _ promise: Promise, _ detail: @autoclosure () -> String) throws(Foul) {
        if !holds { throw Foul(promise: promise, detail: detail()) }
    }
}

/// Follows the journal as its reader would, and says from that alone where things should stand.
struct Referee {
    enum Activity {
        case resting, searching, tracking
    }

    private(set) var activity = Activity.resting
    /// A boot search has not yet ended in a fix or a stop, so it may be retried in silence.
    private(set) var mayRetry = false
    private(set) var indication = Indication.idle
    /// The journal does not show the press or the reload that clears this.
    var settingsAreBad = false
    private(set) var isSignificant = false
    private(set) var hasAlarm = false
    /// When the alarm in force was silenced, unless it has been raised since.
    private(set) var silencedAt: Instant?
    /// Whether an alarm from before a power cut has yet to be raised again, or cleared.
    var owesWordOfAlarm = false
    private var isLost = false

    /// The only address that the stories' geocoder gives for a place.
    static func address(of place: Coordinate) -> String {
        // As exact as a journal, from which a place may come back.
        "\(Int((place.latitude * 1e8).rounded())) \(Int((place.longitude * 1e8).rounded()))"
    }

    static func checkAddress(of record: Record) throws(Foul) {
        try Foul.unless(record.text("address") == record.coordinate.map(address), .ownAddress, record.line(.text))
    }

    /// `places` are those that the receiver has given since its port was last opened.
    mutating func read(_ record: Record, accuracy: Metres, places: [Coordinate], at now: Instant) throws(Foul) {
        func require(_ holds: Bool) throws(Foul) {
            try Foul.unless(holds, .oneOutcome, "'\(record.event)' while \(activity)")
        }
        let awaitsOutcome = activity == .searching || mayRetry
        try Foul.unless(record.coordinate != Story.elsewhere, .noOldPlace, record.line(.text))
        switch record.event {
        case "searching":
            try require(activity == .resting)
            (activity, isSignificant, indication) = (.searching, false, .searching)
            if record.text("trigger") == "boot" { mayRetry = true }
        case "fix":
            try require(awaitsOutcome)
            try Foul.unless(record.coordinate.map(places.contains) == true, .freshFix, "it is not of this search")
            let missed = record.number("accuracy_m").map { $0 > accuracy.value } ?? true
            (activity, mayRetry, indication) = (.resting, false, .done(missedAccuracy: missed))
        case "error" where record.text("code") == "settings": settingsAreBad = true
        case "error":
            let failure = Indication.error(code: record.text("code") == "no-signal" ? .noSignal : .receiver)
            try require(awaitsOutcome)
            // A retry may write only news.
            try require(activity == .searching || failure != indication || failure == .error(code: .receiver))
            (activity, indication) = (.resting, failure)
        case "stopped":
            try require(awaitsOutcome || activity == .tracking)
            (activity, mayRetry, indication) = (.resting, false, .idle)
        case "tracking":
            try require(activity == .resting)
            (activity, mayRetry, isLost, indication) = (.tracking, false, false, .searching)
            isSignificant = record.text("mode") == "significant"
        case "lost", "found":
            try require(activity == .tracking && isLost == (record.event == "found"))
            isLost.toggle()
            indication = isLost ? .searching : .tracking
        case "position", "paused", "resumed":
            try require(activity == .tracking && !isLost)
            indication = .tracking
        case "visit", "heading": try require(activity == .tracking)
        case "inside", "enter", "exit": try require(awaitsOutcome || activity == .tracking)
        case "cleared" where owesWordOfAlarm: owesWordOfAlarm = false
        case "alarm", "silenced", "cleared":
            try require(activity == .tracking && (hasAlarm || record.event == "alarm"))
            (hasAlarm, owesWordOfAlarm) = (record.event != "cleared", false)
            silencedAt = record.event == "silenced" ? now : nil
        case "warning" where record.text("code") == "hook": break
        case "warning": try require(record.text("message")?.hasPrefix("Nothing was tagged") == true)
        default: try require(record.event == "tag")
        }
    }
}
