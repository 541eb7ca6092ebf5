import Geo

/// What the receiver did between two samples.
///
/// A journal has no positions while the box stands, and none while it is off. So a step that took much longer than its
/// length explains holds a halt, and this says at which end.
enum Passage: Equatable {
    /// The receiver went from one sample to the other, or stood and wandered. The samples themselves must tell which.
    case direct
    /// It went a long way that no fix shows, with no time for a stop.
    case straight
    /// It stood at the first sample, and left it `travel` seconds before the second.
    case waitedAtStart(travel: Double)
    /// It stood at the first sample, and had already left when fixes came again.
    case leftEarlier
    /// It reached the second sample `travel` seconds after the first, and stood there.
    case waitedAtEnd(travel: Double)
    /// It was moved at some time in between.
    case unseen
    /// The two samples have nothing to do with each other.
    case broken

    /// In metres. The route of a longer step is not known.
    static let longestStep: Double = 200
    /// In seconds. A step that takes no longer has no time for a detour, however long it is.
    static let briefStep: Double = 15
    /// In seconds. A long step that takes longer is a gap, although no record says so.
    private static let longestSilence: Double = 300
    /// In metres. A vehicle may cover this much between power-on and its first fix, or between its last written
    /// position and the power cut.
    private static let longestRunUp: Double = 2000
    /// A trip goes on through a gap of up to `longestTunnel` seconds if the mean speed across the gap is at least
    /// `tunnelPace` m/s. At that speed there was hardly time for a stop.
    private static let longestTunnel: Double = 3600
    private static let tunnelPace: Double = 8
    /// In m/s. A lower stated speed says nothing about how long a step took.
    private static let creepingPace: Double = 0.2

    /// `origin` is where the receiver was at `start`. For a standing one, that is the mean of its fixes.
    init(from start: Sample, at origin: Point, to end: Sample) {
        let metres = origin.metres(to: end.point)
        let seconds = end.seconds(since: start)
        let isSilence = metres > Self.longestStep && seconds > Self.longestSilence
        switch end.link {
        case .leap, .rewound: self = .broken
        case .glimpsed where metres > end.scatter(with: start): self = .straight
        case .followed where isSilence, .gap, .search:
            let hasMoved = metres > max(Stay.radius, end.scatter(with: start))
            self = hasMoved ? .acrossGap(from: start, to: end, metres: metres) : .timed(from: start, to: end)
        case .followed, .glimpsed: self = .timed(from: start, to: end)
        }
    }

    /// A step holds a halt if it took over twice as long as its speeds explain, and the excess is as long as a halt.
    private static func timed(from start: Sample, to end: Sample) -> Passage {
        let seconds = end.seconds(since: start)
        guard seconds >= Halt.shortest else { return .direct }
        let travel = travelSeconds(from: start, to: end)
        guard seconds - travel >= max(Halt.shortest, travel) else { return .direct }
        return start.statesMovement && end.statesRest ? .waitedAtEnd(travel: travel) : .waitedAtStart(travel: travel)
    }

    private static func acrossGap(from start: Sample, to end: Sample, metres: Double) -> Passage {
        guard end.link != .search else { return .unseen }
        let seconds = end.seconds(since: start)
        let isBrief = seconds < longestSilence && metres >= seconds * Pace.slowest
        let isTunnel = seconds <= longestTunnel && metres >= seconds * tunnelPace
        if isBrief || isTunnel { return .straight }
        // A receiver may need minutes for its first fix, in which a fast vehicle gets further than usual.
        guard metres <= max(longestRunUp, (end.speed ?? 0) * longestSilence) else { return .unseen }
        guard start.statesMovement, end.statesRest else { return .leftEarlier }
        return .waitedAtEnd(travel: min(travelSeconds(from: start, to: end), seconds))
    }

    /// The time that the step takes at the mean of its two speeds. If they say nothing, twice `Pace.slowest` is
    /// assumed. The step then holds a halt exactly if it was slower than that pace.
    ///
    /// Low speeds on both sides of a gap say nothing of the way between, so they must not stretch it over minutes.
    private static func travelSeconds(from start: Sample, to end: Sample) -> Double {
        let meanSpeed = ((start.speed ?? 0) + (end.speed ?? 0)) / 2
        let assumedSpeed = 2 * Pace.slowest
        let isTelling = meanSpeed >= (end.link == .gap ? assumedSpeed : creepingPace)
        return start.metres(to: end) / (isTelling ? meanSpeed : assumedSpeed)
    }
}
