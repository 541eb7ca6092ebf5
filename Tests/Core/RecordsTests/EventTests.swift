import Geo
import PinfixLocation
import PinfixRecords
import Testing

private let vaduz = Coordinate(latitude: 47.13927, longitude: 9.5225)!

/// Every part is known, and exact in the decimals that a record has.
private let place: Place = {
    var fix = Fix(coordinate: vaduz, time: christmas)
    (fix.altitude, fix.hdop, fix.satellitesUsed) = (Metres(459.2), 0.9, 9)
    (fix.metresPerSecond, fix.course, fix.receiverAccuracy) = (1.5, Degrees(90), Metres(2))
    fix.correction = .rtkFloat
    fix.rollover = .corrected
    var position = Position(
        fix: fix, accuracy: Metres(4.5),
        heading: Heading(trueNorth: Degrees(90), magnetic: Degrees(87), source: .course),
        receivedAt: Instant(sinceStart: .milliseconds(42_500)))
    position.regions = ["home", "old town"]
    var address = Address(match: .house, text: "Städtle 32, Vaduz")
    (address.distance, address.road, address.state) = (Metres(3.1), "Städtle", "Oberland")
    return Place(position, address: address, boot: "00123456")
}()

private let kinds: [Event.Kind] = [
    .fix(place, reason: .settled, took: .milliseconds(12_300)), .position(place),
    .region(.exit, Region(name: "home", centre: vaduz, radius: Metres(50)), place),
    .tag(PinfixLocation.Tag(name: "camp", on: place, at: christmas), .rename, oldName: "tent"),
]

@Test(arguments: kinds, [false, true]) func aPlaceComesBackFromItsLine(kind: Event.Kind, isUnsynced: Bool) throws {
    let event = Event(kind, at: christmas, isClockUnsynced: isUnsynced)
    #expect(Event(try Record(parsing: Record(event).line(.json))) == event)
}

@Test(arguments: ["stopped", "visit lat=1 lon=2", "fix lat=91 lon=2", "tag name=\"no place\""])
func otherRecordsAreNoPlace(line: String) throws {
    #expect(Event(try Record(parsing: "08:14:03Z " + line)) == nil)
}
