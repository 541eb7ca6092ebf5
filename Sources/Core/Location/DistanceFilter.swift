import Geo

/// Picks the places that lie far enough from the last one picked.
struct DistanceFilter {
    private var last: Coordinate?

    mutating func admits(_ place: Coordinate, movedBy least: Metres) -> Bool {
        if let last, last.distance(to: place) < least { return false }
        last = place
        return true
    }
}
