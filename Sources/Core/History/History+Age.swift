import Geo
import PinfixLocation

extension History {
    /// How old the last position is, and whether it is still current. Nil if there is none.
    package func age(at now: Moment) -> Age? {
        lastPosition.map { Age(of: $0, at: now, hasFailedSince: hasFailedSinceLastPosition) }
    }
}
