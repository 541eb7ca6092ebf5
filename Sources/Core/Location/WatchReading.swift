import Geo
import PinfixText

/// Where the boat lies in a watched circle, by a current fix.
package struct WatchReading: Equatable, Sendable {
    /// From the circle's centre to the boat.
    package var distance: Metres
    /// From the circle's centre to the boat, clockwise from true north.
    package var bearing: Degrees
    /// The alarm sounds if the boat stays further than this from the centre. A poor signal widens it.
    package var limit: Metres

    package init(distance: Metres, bearing: Degrees, limit: Metres) {
        self.distance = distance
        self.bearing = bearing
        self.limit = limit
    }

    /// "48 m E of the centre (bearing 92), and the limit is 33 m".
    package func spelled(in units: Units) -> String {
        let degrees = Degrees(bearing.value.rounded()).normalized.value.spelled(decimals: 0)
        let place = "\(units.spelled(distance: distance.value)) \(bearing.compassPoint) of the centre"
        return "\(place) (bearing \(degrees)), and the limit is \(units.spelled(distance: limit.value))"
    }
}

/// What there is to say about one anchor watch, apart from its `WatchState`.
package struct WatchDetail: Equatable, Sendable {
    package var region: Region
    /// It is nil if there is no current fix.
    package var reading: WatchReading?
    /// The time until a silenced alarm sounds again. It is nil unless an alarm is silenced.
    package var snoozeLeft: Duration?

    package init(region: Region, reading: WatchReading? = nil, snoozeLeft: Duration? = nil) {
        self.region = region
        self.reading = reading
        self.snoozeLeft = snoozeLeft
    }
}
