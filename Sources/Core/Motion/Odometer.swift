/// Measures one leg of a trip: the way from one halt to the next.
///
/// It counts in strides, because the sum of shorter steps would be mostly the noise of the fixes.
struct Odometer {
    private(set) var metres: Double = 0
    /// The part of `metres` whose route is not known.
    private(set) var straightMetres: Double = 0
    /// The seconds spent on the rest of the way.
    private(set) var seconds: Double = 0
    /// Where the last stride ended.
    private var mark: Point
    /// The sample up to which the time has been counted.
    private var last: Sample

    /// The leg begins at `place`, at the time of `sample`.
    init(from place: Point, at sample: Sample) {
        mark = place
        last = sample
    }

    mutating func add(_ sample: Sample, isStraight: Bool) {
        if isStraight { advance(to: last.point) }
        let step = mark.metres(to: sample.point)
        if isStraight {
            straightMetres += step
        } else {
            seconds += sample.seconds(since: last)
        }
        if isStraight || step >= sample.stride { advance(to: sample.point) }
        last = sample
    }

    /// Ends the leg at `place`. The time since `arrival` has been counted, but was spent standing there.
    mutating func end(at place: Point, arrival: Sample) {
        advance(to: place)
        seconds = max(seconds - max(last.seconds(since: arrival), 0), 0)
    }

    private mutating func advance(to point: Point) {
        metres += mark.metres(to: point)
        mark = point
    }
}
