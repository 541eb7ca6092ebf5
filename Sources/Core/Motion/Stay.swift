import Geo

/// When a visit began and ended by the receiver's clock, and how long it took by one that never jumps.
package struct Stay: Equatable, Sendable {
    /// A halt of this length is a stay. Unless `trips` is told otherwise, it also ends a trip.
    package static let shortest: Duration = .seconds(300)
    /// In metres. A stay ends, and a move becomes a trip, only this far from where it began.
    package static let radius: Double = 100
    /// If the receiver's clock and the steady one differ by more milliseconds over a stay, the receiver's was changed.
    private static let clockTolerance: Int64 = 2000

    package var arrival: Timestamp
    package var departure: Timestamp
    package var duration: Duration

    package init(arrival: Timestamp, departure: Timestamp, duration: Duration) {
        self.arrival = arrival
        self.departure = departure
        self.duration = duration
    }

    /// If the receiver's clock was changed during the halt, the arrival is given by the new clock too.
    package init(_ halt: Halt) {
        departure = halt.last.time
        duration = .milliseconds(halt.last.clock - halt.first.clock)
        let arrivalByNewClock = departure.advanced(by: .zero - duration)
        let wasChanged = abs(halt.first.time.milliseconds(since: arrivalByNewClock)) > Self.clockTolerance
        arrival = wasChanged ? arrivalByNewClock : halt.first.time
    }
}

/// A `MotionModel` together with the stay that is open.
///
/// A stay begins with a halt of five minutes. Later halts nearby belong to it, so that moving a van across its yard
/// does not make two visits. A track restores this value from the journal, so a stay goes on across a power cut.
package struct StayFinder: Equatable, Sendable {
    package private(set) var model: MotionModel = MotionModel()
    /// The halts of the open stay that have ended, as one.
    private var earlier: Halt?

    package init() {}

    /// A live track calls `endStayIfLeft` after each sample. In a journal, a stay is open until its visit is written.
    package mutating func take(_ sample: Sample) -> MotionModel.Change {
        let wasStanding = model.isKnownToStand
        let change = model.take(sample)
        guard let halt = change.left else { return change }
        // If the receiver was moving on both sides of a long gap, it stopped somewhere, but it is not known where.
        let isPlaceKnown = change.passage != .leftEarlier || !halt.first.statesMovement || wasStanding
        if isPlaceKnown { earlier = joined(with: halt) }
        return change
    }

    /// Returns the stay, as one halt, if the newest sample has shown that the receiver got away from it.
    package mutating func endStayIfLeft() -> Halt? {
        guard let stay = earlier, let last = model.last else { return nil }
        let place = model.halt?.place ?? last.point
        guard stay.place.metres(to: place) > Stay.radius || last.link == .rewound else { return nil }
        return earlier.take()
    }

    /// Ends the track. Returns the stay that was open, as one halt.
    package mutating func finish() -> Halt? {
        defer { self = StayFinder() }
        return model.halt.flatMap { joined(with: $0) } ?? earlier
    }

    /// The open stay with one more halt. A short halt elsewhere changes nothing.
    private func joined(with halt: Halt) -> Halt? {
        if var stay = earlier, stay.place.metres(to: halt.place) <= Stay.radius {
            // A short wait on the way out, as at the gate, is part of the trip.
            if halt.seconds >= Stay.shortest.inSeconds { stay.add(halt) }
            return stay
        }
        return halt.seconds >= Stay.shortest.inSeconds ? halt : earlier
    }
}
