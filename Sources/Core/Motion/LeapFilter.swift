import Geo

/// Drops the fixes that lie beyond a leap: a step that nothing could have travelled, as under spoofing.
///
/// Those fixes form a rival track. It takes over once it has lasted 2 minutes, or longer than the track before it.
struct LeapFilter {
    /// A run of fixes with no leap in it.
    private struct Track {
        var last: Sample
        /// How many seconds it has lasted.
        var seconds: Double = 0

        /// Adds the sample, unless it is a leap away. Returns whether it did.
        mutating func extend(to sample: Sample) -> Bool {
            guard !LeapFilter.isLeap(from: last, to: sample) else { return false }
            seconds += sample.seconds(since: last)
            last = sample
            return true
        }
    }

    /// The real speed may exceed the stated one by this factor.
    static let speedMargin: Double = 1.5
    /// In metres. Reflections between tall buildings move a fix by less than this.
    private static let shortestLeap: Double = 500
    /// In seconds. With no fix for this long, the box may have been on a flight.
    private static let shortestFlight: Double = 1800
    /// In seconds.
    private static let proofOfRival: Double = 120
    /// In seconds. A track that was given up is taken up again at once if the fixes return to it within this time.
    private static let memory: Double = 900

    private var trusted: Track?
    private var rival: Track?
    /// The trusted track before the last takeover.
    private var former: Track?

    /// How many metres can be travelled between two samples: at 70 m/s, or at 1.5 times the stated speed.
    static func reach(from start: Sample, to end: Sample) -> Double {
        let seconds = end.seconds(since: start)
        let fastest = seconds >= shortestFlight ? Pace.fastestInAir : Pace.fastestOnLand
        let stated = min(max(start.speed ?? 0, end.speed ?? 0), Pace.fastestInAir)
        return max(fastest, speedMargin * stated) * seconds
    }

    static func isLeap(from start: Sample, to end: Sample) -> Bool {
        start.metres(to: end) > shortestLeap + reach(from: start, to: end)
    }

    /// Returns the sample if it counts. The first one of a track that takes over has the link `leap`.
    mutating func take(_ sample: Sample) -> Sample? {
        guard var trusted, sample.link != .rewound else {
            self = LeapFilter()
            self.trusted = Track(last: sample)
            return sample
        }
        // The rival is asked first. As time passes, it comes within reach of the trusted track's last fix.
        if var rival, sample.seconds(since: rival.last) < Self.proofOfRival, rival.extend(to: sample) {
            self.rival = rival
            return rival.seconds > min(trusted.seconds, Self.proofOfRival) ? trust(rival) : nil
        }
        rival = nil
        if trusted.extend(to: sample) {
            self.trusted = trusted
            return sample
        }
        if var former, sample.seconds(since: former.last) < Self.memory, former.extend(to: sample) {
            return trust(former)
        }
        rival = Track(last: sample)
        return nil
    }

    private mutating func trust(_ track: Track) -> Sample {
        former = trusted
        trusted = track
        rival = nil
        var sample = track.last
        sample.link = .leap
        return sample
    }
}
