import Geo
import PinfixText

/// An alarm of an anchor watch: the region, and what is wrong.
package struct Alarm: Equatable, Sendable {
    package enum Cause: String, Sendable {
        case outside
        case noFix = "no-fix"
        /// The cause of a stored alarm that has none, or has one that this release does not know.
        case unknown
    }

    package enum Change: Sendable {
        case raised, silenced, cleared
    }

    package var cause: Cause
    package var region: Region
    /// Where the boat lay when the alarm was raised. It is nil if there was no current fix, and in the other changes.
    package var reading: WatchReading?

    package init(_ cause: Cause, region: Region, reading: WatchReading? = nil) {
        self.cause = cause
        self.region = region
        self.reading = reading
    }

    /// Whether `region` is watched, and is the circle for which this alarm was raised.
    package func belongs(to region: Region) -> Bool {
        // The journal rounds the centre and the radius, so allow them to differ by 10 cm in all.
        let shift = self.region.centre.distance(to: region.centre).value
        let growth = abs(self.region.radius.value - region.radius.value)
        return region.isWatched && self.region.name == region.name && shift + growth < 0.1
    }

    /// What is wrong, where the boat lies, and what to do.
    package func message(in units: Units) -> String {
        let opening = cause == .noFix ? "A poor fix, which may be far out, puts the boat" : "The boat is"
        let whereabouts = reading.map { "\(opening) \($0.spelled(in: units))." }
        return [cause.description, whereabouts, cause.remedy].sentences
    }
}

extension Alarm.Cause {
    /// What is wrong, and what to do.
    package var message: String { description + " " + remedy }

    fileprivate var description: String {
        switch self {
        case .outside: "The receiver is outside the watched circle."
        case .noFix: "No fix is accurate enough to keep the anchor watch."
        case .unknown: "The watch raised an alarm, and its record does not say why."
        }
    }

    fileprivate var remedy: String {
        switch self {
        case .outside: "Check the anchor, or remove the region."
        case .noFix: "Check the receiver and its antenna."
        case .unknown: "Check the anchor."
        }
    }
}

/// The state of an anchor watch. With several watches, the most urgent state stands for them all.
package enum WatchState: Equatable, Sendable {
    /// The settings ask for a watch, but no track is running.
    case off
    /// No fix has yet shown the receiver to be inside.
    case waiting
    case on
    case alarm(Alarm.Cause, isSilenced: Bool)

    package var cause: Alarm.Cause? {
        guard case .alarm(let cause, _) = self else { return nil }
        return cause
    }

    /// The word that goes before the boat's distance from the centre, with its space, if the fix is too poor to trust.
    package var hedge: String { cause == .noFix ? "perhaps " : "" }

    /// Whether an alarm is in force and has not been silenced.
    package var isSounding: Bool {
        if case .alarm(_, isSilenced: false) = self { true } else { false }
    }

    /// A higher number is more urgent.
    package var urgency: Int {
        switch self {
        case .off, .on: 0
        case .waiting: 1
        case .alarm(.noFix, isSilenced: true), .alarm(.unknown, isSilenced: true): 2
        case .alarm(.outside, isSilenced: true): 3
        case .alarm(.noFix, isSilenced: false), .alarm(.unknown, isSilenced: false): 4
        case .alarm(.outside, isSilenced: false): 5
        }
    }
}
