import Geo

extension Activity {
    /// How long the receiver must stand before the track pauses. A car waits longer in traffic than a walker at a kerb.
    var pauseAfter: Duration {
        switch self {
        case .walking: .seconds(120)
        case .other, .cycling: .seconds(180)
        case .driving: .seconds(300)
        }
    }

    /// How long a paused track closes the port between two fixes. The faster the activity, the shorter the nap.
    var nap: Duration {
        switch self {
        case .walking: .seconds(15)
        case .cycling: .seconds(8)
        case .other, .driving: .seconds(5)
        }
    }
}
