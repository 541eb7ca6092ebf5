import Geo

/// A move from one stop to the next.
package struct Trip: Equatable, Sendable {
    package var from: TripPoint
    package var to: TripPoint
    package internal(set) var metres: Double = 0
    /// The part of `metres` that is a straight line between two points, because the real route is not known.
    package internal(set) var straightMetres: Double = 0
    /// The time spent moving on the rest of the route. Nil if the whole trip is straight lines.
    package internal(set) var secondsMoving: Double?
    /// Whether only the two ends are known. The trip then took place at some time between their times.
    package internal(set) var isUnseen: Bool = false
    /// Whether the trip was already under way when its first fix came.
    package internal(set) var leftEarlier: Bool = false
    /// Whether the journal ends with no sign of a stop.
    package internal(set) var isUnfinished: Bool = false
    /// Whether enough of the journal before the trip was read to be sure that earlier events would not change it.
    package var isCertain: Bool = false

    init(from start: TripPoint) {
        from = start
        to = start
    }
}

extension Trip {
    mutating func add(_ leg: Odometer) {
        // What is left of a leg of straight lines is the difference between a fix and the mean of a halt's fixes.
        let isAllStraight = leg.seconds == 0 && leg.straightMetres > 0
        metres += leg.metres
        straightMetres += isAllStraight ? leg.metres : leg.straightMetres
        if leg.seconds > 0 { secondsMoving = (secondsMoving ?? 0) + leg.seconds }
    }

    mutating func addStraight(_ length: Double) {
        metres += length
        straightMetres += length
    }

    /// If the visit is the stop at one of the trip's ends, that end takes its names and its time.
    mutating func adopt(visit place: TripPoint, during stay: Stay) {
        if from.belongs(to: stay) { from.adoptName(of: place) }
        if to.belongs(to: stay) { to.adoptName(of: place) }
        guard !isUnseen else { return }
        let startsDuringStay = from.belongs(to: stay) && from.time.milliseconds(since: stay.arrival) >= 0
        if startsDuringStay, to.time.milliseconds(since: stay.departure) > 0 { from.time = stay.departure }
        if to.isAbout(stay.arrival), stay.arrival.milliseconds(since: from.time) > 0 { to.time = stay.arrival }
    }
}

/// A place and the time at which the receiver was there, with the names that the journal has for the place.
package struct TripPoint: Equatable, Sendable {
    /// A time that is worked out from a journal's positions may be off by this many milliseconds.
    private static let timeError: Int64 = 60_000

    package var time: Timestamp
    package private(set) var coordinate: Coordinate
    /// The whole address on one line.
    package private(set) var address: String?
    /// The names of the regions that the place lies in, in the order of the settings.
    package private(set) var regions: [String]
    package let isClockUnsynced: Bool

    package init(time: Timestamp, coordinate: Coordinate, address: String?, regions: [String], isClockUnsynced: Bool) {
        self.time = time
        self.coordinate = coordinate
        self.address = address
        self.regions = regions
        self.isClockUnsynced = isClockUnsynced
    }

    fileprivate func isAbout(_ other: Timestamp) -> Bool { abs(time.milliseconds(since: other)) <= Self.timeError }

    fileprivate func belongs(to stay: Stay) -> Bool {
        let isAfterArrival = time.milliseconds(since: stay.arrival) >= -Self.timeError
        return isAfterArrival && time.milliseconds(since: stay.departure) <= Self.timeError
    }

    /// If `other` is a fix of the same stop, takes its coordinate and its names.
    ///
    /// This gives a stop the same name at the end of one trip and at the start of the next.
    mutating func adoptName(of other: TripPoint) {
        guard coordinate.distance(to: other.coordinate).value <= Stay.radius else { return }
        guard other.address != nil || address == nil else { return }
        coordinate = other.coordinate
        address = other.address
        if !other.regions.isEmpty { regions = other.regions }
    }
}
