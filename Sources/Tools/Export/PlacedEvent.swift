import Geo
import PinfixLocation
import PinfixMotion
import PinfixRecords

/// An event that can be shown on a map: a position, a visit or a tag.
///
/// It is a class because writers keep and compare such events, and their parts are costly to copy.
final class PlacedEvent {
    let name: Event.Name
    /// Nil for a `position` record, which says nothing beyond its fix and accuracy.
    let event: Event?
    let fix: Fix
    let accuracy: Metres?
    /// The record behind the event. CSV and GeoJSON copy its keys, including those that this release does not know.
    let record: Record

    /// A `position` record.
    init(_ fix: Fix, accuracy: Metres?, from record: Record) {
        name = .position
        event = nil
        self.fix = fix
        self.accuracy = accuracy
        self.record = record
    }

    /// Returns nil if the event is not a position or a visit.
    init?(_ event: Event, from record: Record) {
        switch event.kind {
        case .fix(let place, _, _, _), .position(let place), .found(let place), .paused(let place), .resumed(let place),
            .region(_, _, let place), .visit(let place, _):
            fix = place.position.fix
            accuracy = place.position.accuracy
        default: return nil
        }
        name = event.name
        self.event = event
        self.record = record
    }

    /// A tag as it stands now, dated by its fix.
    init(_ tag: Tag) {
        var fix = Fix(coordinate: tag.coordinate, time: tag.fixTime)
        fix.altitude = tag.altitude
        self.fix = fix
        accuracy = tag.accuracy
        let event = Event(.tag(tag, .add), at: tag.fixTime)
        name = .tag
        self.event = event
        var record = Record(event)
        record[.action] = nil
        record[.fixTime] = nil
        self.record = record
    }

    var time: Timestamp { record.time }

    var coordinate: Coordinate { fix.coordinate }

    /// The whole address on one line.
    var address: String? { record.addressText }

    var heading: Heading? { Event(record)?.place?.position.heading }

    /// Whether the receiver was at the place at the event's time. That is not so for a tag or a visit.
    var locatesReceiver: Bool { name != .tag && name != .visit }

    var tag: Tag? {
        guard case .tag(let tag, _, _) = event?.kind else { return nil }
        return tag
    }

    var stay: Stay? {
        guard case .visit(_, let stay) = event?.kind else { return nil }
        return stay
    }
}
