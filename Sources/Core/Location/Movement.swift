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

/// Tells a standing receiver, whose fixes wander, from one that really moves.
struct Stillness {
    /// A receiver that states a walking speed counts as moving once it is this far away, even within its wander.
    private static let shortestTrip: Metres = Metres(10)
    /// Signs of movement must last this long, unless the receiver is further away than twice its wander.
    private static let proofOfMovement: Duration = .seconds(3)

    /// Whether the receiver has stood in one place for long enough.
    private(set) var isStill: Bool = false
    /// Whether the last sample showed no sign of movement at all.
    private(set) var isCalm: Bool = false
    /// The first sample since the receiver last moved, and the mean of the places since then.
    private var stand: (first: Sample, mean: MeanPlace)?
    /// When the current run of samples that suggest movement began.
    private var stirringSince: Instant?

    mutating func take(_ sample: Sample, stillAfter wait: Duration) {
        guard let (first, mean) = stand else { return restart(at: sample) }
        // The mean would follow a slow mover and hide the movement, so it is used only once the receiver is still.
        let origin = isStill ? mean.place : first.place
        let away = origin.distance(to: sample.place)
        let wander = sample.position.wander
        let hasSpeed = (sample.position.fix.metresPerSecond ?? 0) >= Position.walkingPace
        let isWalkingAway = hasSpeed && away > max(Self.shortestTrip, sample.position.assumedAccuracy)
        isCalm = !hasSpeed && away < wander * 0.5
        if away > wander || isWalkingAway {
            let since = stirringSince ?? sample.at
            stirringSince = since
            if away > wander * 2 || sample.at - since >= Self.proofOfMovement { restart(at: sample) }
        } else {
            stirringSince = nil
            stand?.mean.add(sample.place)
            if !hasSpeed, sample.at - first.at >= wait { isStill = true }
        }
    }

    private mutating func restart(at sample: Sample) {
        self = Stillness()
        stand = (sample, MeanPlace(sample.place))
    }
}
