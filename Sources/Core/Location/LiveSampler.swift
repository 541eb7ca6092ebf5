import Geo
import PinfixAccuracy
import PinfixMotion

extension Sample {
    package init(_ position: borrowing Position) {
        self.init(
            position.fix, accuracy: position.assumedAccuracy, plainAccuracy: position.accuracyWithoutDoubt,
            wander: position.wanderAccuracy)
        isAtAnchor = position.isAtAnchor
    }
}

/// Turns a live track's positions into samples for the motion model.
struct LiveSampler {
    private var previous: (position: TimedFix, clock: Int64)?

    /// `restored` is the last sample before a restart, if the track goes on from one.
    mutating func sample(of position: Position, link: Sample.Link, after restored: @autoclosure () -> Sample?) -> Sample
    {
        let timed = TimedFix(position.fix, receivedAt: position.receivedAt, after: previous?.position)
        var sample = Sample(position)
        sample.link = link
        if let previous {
            sample.clock = previous.clock + (timed.at - previous.position.at).wholeMilliseconds
        } else if let restored = restored() {
            sample.setClock(after: restored)
            // With no date, nothing says for how many days the box was off.
            if position.fix.time.date == nil { sample.link = .rewound }
        }
        previous = (timed, sample.clock)
        return sample
    }
}
