import Geo
import PinfixAccuracy

package enum Mode: String, CaseIterable, Sendable {
    case once, track, significant
}

package enum Activity: String, CaseIterable, Sendable {
    case other, walking, cycling, driving
}

/// Everything that a user can tune about searching and tracking, with its default.
package struct LocatorSettings: Equatable, Sendable {
    package var mode: Mode = .once
    package var accuracy: Metres = Metres(10)
    package var uere: Metres = Metres(5)
    package var timeout: Duration = .seconds(60)
    package var coldStart: Duration = .seconds(300)
    /// The longest wait for the position to be steady. Zero turns off the wait, and leaves each accuracy at
    /// HDOP × `uere`.
    package var warmUp: Duration = .seconds(60)
    /// A search that has stopped improving ends only if its fixes also stay this close to the best one. No setting
    /// changes it.
    package var settledWithin: Metres = Metres(1)
    package var distanceFilter: Metres = Metres(10)
    /// Between tall buildings an honest accuracy is often over 100 m, and a lower limit would lose the drive.
    package var trackAccuracy: Metres = Metres(500)
    /// A fix from three satellites or fewer may be much further off than its accuracy says, so by default a track
    /// leaves it out. Once the user has chosen a `trackAccuracy`, that alone decides.
    package var tracksWeakFixes: Bool = false
    package var interval: Duration = .seconds(300)
    package var significantDistance: Metres = Metres(500)
    package var activity: Activity = .other
    package var autoPause: Bool = true
    /// The longest time between the positions of a track. Zero means no limit.
    package var heartbeat: Duration = .zero
    /// Positions are held in memory until the receiver has travelled this far, or `deferTime` has passed.
    /// Zero switches either limit off.
    package var deferDistance: Metres = Metres(0)
    package var deferTime: Duration = .zero
    /// The minimum turn between two heading reports. With nil, headings are not reported by themselves.
    package var headingFilter: Degrees?
    package var declination: Degrees?
    package var regions: [Region] = []
    /// How long a silenced alarm stays silent while its cause remains.
    package var snooze: Duration = .seconds(300)

    package init() {}

    package var forWarmUp: WarmUp.Settings {
        WarmUp.Settings(
            uere: uere, longestWait: warmUp, longestSearch: coldStart + timeout,
            accuracy: mode == .track ? trackAccuracy : accuracy)
    }

    package var hasWatchedRegion: Bool { regions.contains { $0.isWatched } }

    /// Makes the mode `track` if a region is watched, because the other modes do not follow every fix.
    package mutating func trackIfWatching() { if hasWatchedRegion { mode = .track } }
}
