import Geo

/// A usable position on the clock by which movement is judged.
struct Sample {
    var position: Position
    var at: Instant

    var place: Coordinate { position.fix.coordinate }

    /// Fixes reach us in bunches, so the receiver's clock spaces them better, unless it has leapt.
    init(_ position: Position, after previous: Sample?) {
        self.position = position
        at = position.receivedAt
        guard let previous else { return }
        let step = position.fix.time.elapsed(since: previous.position.fix.time)
        let isOrdinary = step > .zero && step <= .seconds(10)
        at = previous.at + (isOrdinary ? step : position.receivedAt - previous.position.receivedAt)
    }
}

/// The running mean of places that lie close together.
struct MeanPlace {
    private(set) var place: Coordinate
    private var count: Double = 1

    init(_ first: Coordinate) { place = first }

    mutating func add(_ next: Coordinate) {
        count += 1
        let east = Degrees(next.longitude - place.longitude + 180).normalized.value - 180
        let longitude = Degrees(place.longitude + east / count + 180).normalized.value - 180
        let latitude = place.latitude + (next.latitude - place.latitude) / count
        place = Coordinate(latitude: latitude, longitude: longitude) ?? place
    }
}
