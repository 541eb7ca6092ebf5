import Geo
import PinfixLinux
import PinfixLocation
import PinfixReceiver
import PinfixSettings

/// The rules of the search that `region add --here` needs, whether the service runs it or the command itself.
///
/// It is always a new search, because the last fix may be from before the boat moved.
enum CentreSearch {
    static func locatorSettings(from settings: Settings) throws(Failure) -> LocatorSettings {
        guard settings.receiver.replay == nil else {
            throw Failure(
                .settings, "A saved log does not say where you are.", remedy: "Give a position, or leave 'replay' out.")
        }
        var locator = settings.locator
        locator.mode = .once
        locator.regions = []
        // A swinging boat never stays in one place, and by the timeout its best fix would be too old to use.
        locator.settledWithin = Metres(.infinity)
        return locator
    }

    /// The position that the search has found. `outcome` is the event with which it ended.
    static func position(in outcome: Event?, at now: Moment) throws(Failure) -> Position {
        if case .error(let problem)? = outcome?.kind { throw Failure(searchEndedBy: problem) }
        guard let outcome, case .fix(let place, let reason, _, _) = outcome.kind, reason != .stopped else {
            throw Failure(.noFix, "Nothing was changed: the search was stopped.")
        }
        guard !Age(of: outcome, at: now).isStale else {
            throw Failure(
                .noFix, "Nothing was changed: the best fix is too old by now.",
                remedy: "Check 'pinfix status', and retry.")
        }
        return place.position
    }
}

extension Failure {
    init(searchEndedBy problem: Problem) {
        let status: ExitStatus =
            switch problem.code {
            case .noSignal: .noFix
            case .permission: .permission
            case .notNMEA, .noPosition, .frozen: .badData
            default: .unavailable
            }
        self.init(status, problem.message)
    }
}
