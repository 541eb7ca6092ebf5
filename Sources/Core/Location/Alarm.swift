import Geo

/// An alarm of an anchor watch: the region, and what is wrong.
package struct Alarm: Equatable, Sendable {
    package enum Cause: String, Sendable {
        case outside
        case noFix = "no-fix"
        /// The cause of a stored alarm that has none, or has one that this release does not know.
        case unknown

        package var message: String {
            switch self {
            case .outside: "The receiver is outside the watched circle. Check the anchor, or remove the region."
            case .noFix: "No fix is accurate enough to keep the anchor watch. Check the receiver and its antenna."
            case .unknown: "The watch raised an alarm, and its record does not say why. Check the anchor."
            }
        }
    }

    package enum Change: Sendable {
        case raised, silenced, cleared
    }

    package var cause: Cause
    package var region: Region

    package init(_ cause: Cause, region: Region) {
        self.cause = cause
        self.region = region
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

    /// A higher number is more urgent.
    var urgency: Int {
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
