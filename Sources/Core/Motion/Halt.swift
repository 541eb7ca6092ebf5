import Geo

/// A time of standing at one place.
package struct Halt: Equatable, Sendable {
    /// In seconds. A moving receiver must be at rest for this long to have halted.
    static let shortest: Double = 20

    /// The first and the newest sample at rest.
    package let first: Sample
    package private(set) var last: Sample
    /// The mean of the fixes at rest, each weighed by 1 / accuracy².
    package private(set) var place: Point
    private var weight: Double
    /// Set if the halt began in a gap: the length of the gap's way in metres, and the first real fix after it.
    private var unseenWay: UnseenWay?

    private struct UnseenWay: Equatable {
        let metres: Double
        let endClock: Int64
    }

    init(at sample: Sample) {
        first = sample
        last = sample
        place = sample.point
        weight = Self.weight(of: sample)
    }

    /// A halt that began `seconds` before `sample`, at some place on a way of `metres` that no fix shows.
    init(unseenFor seconds: Double, before sample: Sample, along metres: Double) {
        self.init(at: sample.resting(after: -seconds))
        if metres > Stay.radius { unseenWay = UnseenWay(metres: metres, endClock: sample.clock) }
    }

    package var seconds: Double { last.seconds(since: first) }

    /// In metres: how far from `place` the receiver may really have stood.
    ///
    /// A van that loses the sky at a garage's door may get its next fix at a traffic light, hours later. Only fixes
    /// that last as long as a stay show that it had stood where they are.
    package var doubt: Double {
        guard let unseenWay, .milliseconds(last.clock - unseenWay.endClock) < Stay.shortest else { return 0 }
        return unseenWay.metres
    }

    mutating func add(_ sample: Sample) { add(sample.point, weight: Self.weight(of: sample), until: sample) }

    /// Takes in a later halt nearby, and the time between the two.
    mutating func add(_ later: Halt) { add(later.place, weight: later.weight, until: later.last) }

    /// Lets the halt last until `sample`, which says nothing new about its place.
    mutating func extend(until sample: Sample) { last = sample }

    private mutating func add(_ point: Point, weight added: Double, until sample: Sample) {
        weight += added
        if weight > 0 { place.move(towards: point, share: added / weight) }
        last = sample
    }

    private static func weight(of sample: Sample) -> Double { 1 / (sample.accuracy * sample.accuracy) }
}
