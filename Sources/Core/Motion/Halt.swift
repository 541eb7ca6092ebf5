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
    /// If the halt began in a gap of the fixes: the length of the way across it, and how much of the halt lies in it.
    private var unseenMetres: Double = 0
    private var unseenSeconds: Double = 0

    init(at sample: Sample) {
        first = sample
        last = sample
        place = sample.point
        weight = Self.weight(of: sample)
    }

    /// A halt that began `seconds` before `sample`, at some place on a way of `metres` that no fix shows.
    init(unseenFor seconds: Double, before sample: Sample, along metres: Double) {
        self.init(at: sample.resting(after: -seconds))
        unseenMetres = metres
        unseenSeconds = seconds
    }

    package var seconds: Double { last.seconds(since: first) }

    /// In metres: how far from `place` the receiver may really have stood.
    ///
    /// A van that loses the sky at a garage's door may get its next fix at a traffic light, hours later. Only fixes
    /// that last as long as a stay show that it had stood where they are.
    package var doubt: Double {
        let isSeenToStay = seconds - unseenSeconds >= Stay.shortest.inSeconds
        return unseenMetres > Stay.radius && !isSeenToStay ? unseenMetres : 0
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
