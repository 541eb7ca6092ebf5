import Geo
import PinfixLocation

/// A place and the time at which the receiver was there, with what the search for trips needs to know about it.
struct TripPoint {
    /// The accuracy that is assumed for a position that states none, in metres.
    private static let assumedAccuracy: Double = 10
    /// How far reflected signals can move the fixes of a standing receiver, whatever their accuracy, in metres.
    private static let drift: Double = 15

    var time: Timestamp
    private(set) var coordinate: Coordinate
    private(set) var address: String?
    /// The names of the regions that the place lies in, in the order of the settings.
    private(set) var regions: [String]
    /// In metres.
    let accuracy: Double
    /// In metres a second.
    let speed: Double?
    /// Whether this is the fix that ended a search. Nothing is known about the time before and after such a fix.
    let isSearchResult: Bool
    let isClockUnsynced: Bool

    init(_ place: Place, address: String?, regions: [String], of event: Event) {
        time = event.time
        coordinate = place.position.fix.coordinate
        self.address = address
        self.regions = regions
        accuracy = max(place.position.accuracy?.value ?? Self.assumedAccuracy, 0)
        speed = place.position.fix.metresPerSecond
        isClockUnsynced = event.isClockUnsynced
        if case .fix(_, let reason, _, _) = event.kind {
            isSearchResult = reason != nil
        } else {
            isSearchResult = false
        }
    }

    func metres(to other: TripPoint) -> Double {
        coordinate == other.coordinate ? 0 : coordinate.distance(to: other.coordinate).value
    }

    func seconds(since earlier: Timestamp) -> Double { Double(time.milliseconds(since: earlier)) / 1000 }

    /// How many metres apart this point and `other` can be, although the receiver has not moved.
    func wander(with other: TripPoint) -> Double { Self.drift + 2 * (accuracy + other.accuracy) }

    /// If `other` is a fix of the same stop and has an address, takes its coordinate and address.
    ///
    /// This gives a stop the same name at the end of one trip and at the start of the next.
    mutating func adoptName(of other: TripPoint) {
        guard other.address != nil, metres(to: other) <= wander(with: other) + Self.drift else { return }
        coordinate = other.coordinate
        address = other.address
        if !other.regions.isEmpty { regions = other.regions }
    }
}

/// The way from one point to the next.
struct Step {
    let start: TripPoint
    let end: TripPoint
    let metres: Double
    let seconds: Double

    init(from start: TripPoint, to end: TripPoint) {
        self.start = start
        self.end = end
        metres = start.metres(to: end)
        seconds = end.seconds(since: start.time)
    }

    /// How long the step can be, in metres, although the receiver has not moved.
    var wander: Double { start.wander(with: end) }
}
