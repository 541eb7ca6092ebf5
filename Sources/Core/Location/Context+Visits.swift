import Geo
import PinfixAccuracy
import PinfixMotion

extension Context {
    /// Reports the open stay as a visit, if the newest sample has shown that the receiver got away from it.
    mutating func reportVisitIfLeft(at time: Timestamp) {
        if let stay = motion.endStayIfLeft() { reportVisit(of: stay, at: time) }
    }

    /// Reports the open stay as a visit, because the track ends.
    mutating func reportLastVisit() {
        guard let time = motion.model.last?.time, let stay = motion.finish() else { return }
        reportVisit(of: stay, at: time)
    }

    private mutating func reportVisit(of halt: Halt, at time: Timestamp) {
        let centre = halt.place.coordinate
        var place = Position(fix: Fix(coordinate: centre, time: time), accuracy: nil, heading: nil, receivedAt: now)
        // The newest fix at rest gives the visit its accuracy and its height, unless it is from another place.
        if let lastAtRest, lastAtRest.fix.coordinate.distance(to: centre).value <= Stay.radius { place = lastAtRest }
        if halt.doubt > place.assumedAccuracy.value {
            place.claim = AccuracyClaim(stated: Metres(halt.doubt.rounded(.up)), isWeak: false)
        }
        place.fix.coordinate = centre
        place.fix.time = time
        place.fix.metresPerSecond = nil
        place.fix.course = nil
        place.heading = nil
        // A visit is reported after the receiver has left, so name the regions around its place, not the current ones.
        place.regions = regions.names(around: centre)
        report(.visit(place, Stay(halt)))
    }
}
