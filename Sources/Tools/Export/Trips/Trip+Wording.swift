import Geo
import PinfixMotion
import PinfixText

extension Trip {
    /// What a car covers in a town in one minute, which is the precision of the times that people are shown.
    private static let metresInAMinute: Double = 500

    /// A straight line is at most about a third shorter than the road that it stands for. So it is worth a caveat only
    /// if it is a tenth of the trip and 200 m long, or 5 km long in any trip.
    private var hasLongStraightPart: Bool { straightMetres >= min(max(metres / 10, 200), 5000) }

    /// What is not known about the trip, as far as it matters. The trip's record has all of it.
    func caveats(in units: Units) -> String? {
        var caveats: [String] = []
        if isUnseen {
            caveats.append("a straight line, at some time in between")
        } else if secondsMoving == nil {
            caveats.append("straight lines between fixes, and rough times")
        } else if hasLongStraightPart {
            caveats.append("\(units.spelled(distance: straightMetres)) of it in a straight line, not timed")
        }
        // The way before the first fix is among the straight lines. If they are short, the trip began only just before.
        if leftEarlier, hasLongStraightPart || straightMetres >= Self.metresInAMinute { caveats.append("left earlier") }
        if isUnfinished { caveats.append("no stop recorded") }
        if isClockUnsynced { caveats.append("the clock was not set") }
        return caveats.isEmpty ? nil : caveats.joined(separator: "; ")
    }
}

extension TripPoint {
    /// "47.13927, 9.5225", for a place with no address.
    var spelledCoordinate: String {
        "\(coordinate.latitude.spelled(decimals: 5)), \(coordinate.longitude.spelled(decimals: 5))"
    }
}
