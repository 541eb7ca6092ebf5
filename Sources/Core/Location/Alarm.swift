import Geo

/// Why a watched region needs attention.
package struct Alarm: Equatable, Sendable {
    package enum Cause: String, Sendable {
        case outside
        case noFix = "no-fix"
        /// The cause of a stored alarm that has none, or has one that this release does not know.
        case unknown

        package var message: String {
            switch self {
            case .outside: "The receiver is outside the watched circle. Check the anchor, or remove the region."
            case .noFix: "The watch is blind: no fix is good enough to judge by. Check the receiver and its antenna."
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

/// How the watched regions stand, taken together.
package enum WatchState: Equatable, Sendable {
    /// A region is to be watched, but no track runs.
    case off
    /// No fix has yet shown the receiver to be inside.
    case waiting
    case on
    case alarm(Alarm.Cause, isSilenced: Bool)

    package var cause: Alarm.Cause? { if case .alarm(let cause, _) = self { cause } else { nil } }

    var urgency: Int {
        switch self {
        case .off, .on: 0
        case .waiting: 1
        case .alarm(let cause, let isSilenced): (isSilenced ? 2 : 4) + (cause == .outside ? 1 : 0)
        }
    }
}
