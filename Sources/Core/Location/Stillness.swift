import Geo

extension Activity {
    /// How long it must stand before it counts as still. A car waits longer in traffic than a walker at a kerb.
    var pauseAfter: Duration {
        switch self {
        case .walking: .seconds(120)
        case .other, .cycling: .seconds(180)
        case .driving: .seconds(300)
        }
    }

    /// How long the port stays closed between looks while paused: too short to get far.
    var nap: Duration {
        switch self {
        case .walking: .seconds(15)
        case .cycling: .seconds(8)
        case .other, .driving: .seconds(5)
        }
    }
}

/// Tells standing, with all its wander, from real movement.
struct Stillness {
    private static let walkingPace: Double = 0.8
    private static let shortestTrip: Metres = Metres(10)
    /// Signs of movement must last this long, unless they are beyond doubt.
    private static let proof: Duration = .seconds(3)

    private(set) var isStill: Bool = false
    /// Whether the last sample showed no sign of movement at all.
    private(set) var isCalm: Bool = false
    private var stand: (first: Sample, mean: MeanPlace)?
    private var stirringSince: Instant?

    mutating func take(_ sample: Sample, stillAfter wait: Duration) {
        guard let (first, mean) = stand else { return restart(at: sample) }
        // The mean would trail along behind a slow mover, so it is trusted only once the receiver is still.
        let away = (isStill ? mean.place : first.place).distance(to: sample.place)
        let wander = sample.position.wander
        let hasSpeed = (sample.position.fix.metresPerSecond ?? 0) >= Self.walkingPace
        let isStirring = away > wander || hasSpeed && away > max(Self.shortestTrip, sample.position.assumedAccuracy)
        isCalm = !hasSpeed && away < wander * 0.5
        stirringSince = isStirring ? stirringSince ?? sample.at : nil
        if let stirringSince {
            if away > wander * 2 || sample.at - stirringSince >= Self.proof { restart(at: sample) }
            return
        }
        stand?.mean.add(sample.place)
        if !hasSpeed, sample.at - first.at >= wait { isStill = true }
    }

    private mutating func restart(at sample: Sample) {
        self = Stillness()
        stand = (sample, MeanPlace(sample.place))
    }
}
