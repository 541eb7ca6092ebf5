import Geo
import Geocoder
import Testing

private func town() -> TestMap {
    let map = TestMap()
    map.street("Main", north: 0)
    map.street("Back", north: 60)
    map.node(0, 10, "#32|@Main")
    map.node(12, 10, "#34|@Main")
    map.node(100, 25, "#40|@Main")
    map.node(100, 35, "#5|@Back")
    map.square(200, 15, radius: 5, "#50 a|@Main|building=yes")
    map.node(200, 10, "#50A|@MAIN|entrance=main")
    map.node(202, 15, "#50a")
    map.node(300, 10, "addr:housename=Rose Cottage|@Main")
    map.node(310, 10, "#60|@Main|addr:housename=The Lodge")
    map.node(-100, 10, "#20|@Main|addr:unit=A")
    map.node(-106, 10, "#20|@Main|addr:unit=B")
    map.square(-200, 15, radius: 8, "building=yes|addr:housename=Hall|@Main")
    map.node(-205, 15, "#10|@Main")
    map.square(-300, 15, radius: 8, "building=yes|#8б|@Straße")
    map.node(-302, 15, "addr:housename=Annex")
    map.node(-300, 7, "#8Б|@Strasse")
    map.node(0, -700, "#1|@Unmapped")
    map.node(28, -700, "#3|@Unmapped")
    map.way(nodes: [map.node(0, -400, "#2|@Long"), map.node(200, -400, "#22|@Long")], "addr:interpolation=even")
    return map
}

@Test func aRunnerUpIsNamedUnlessTheAccuracyRulesItOut() throws {
    let rows: [(east: Double, north: Double, accuracy: Double, text: String, alternative: String?)] = [
        (5, 10, 0, "Main 32", nil), (5, 10, 1.5, "Main 32", nil), (5, 10, 1.7, "Main 32 or 34", "Main 34"),
        (7, 10, 2, "Main 32 or 34", "Main 32"), (0, 10, 9.5, "Main 32", nil), (0, 10, 9.7, "Main 32 or 34", "Main 34"),
        (100, 29, 5, "Back 5 or Main 40", "Back 5"), (200, 19, 20, "Main 50 a", nil),
        (303, 10, 0, "Rose Cottage, Main", nil), (303, 10, 5, "Rose Cottage, Main or Main 60", "Main 60"),
        (308, 10, 1, "The Lodge, Main 60", nil), (-196, 15, 5, "Main 10", nil),
        (100, -397, 5, "Long 12", nil), (107, -397, 5, "Long 12 or 14", "Long 14"),
        (5, -400, 2, "Long 2", nil), (9, -400, 2, "Long 2 or 4", "Long 4"),
        (450, 5, 30, "Main", nil), (450, 25, 30, "Back or Main", "Back"), (450, -150, 60, "near Main", nil),
        (-300, 15, 8, "Straße 8б", nil), (0, -690, 30, "Unmapped", nil), (0, -760, 0, "near Unmapped", nil),
        (0, -700, 18, "Unmapped 1", nil), (0, -700, 20, "Unmapped 1 or 3", "Unmapped 3"),
    ]
    let map = town()
    let geocoder = try map.geocoder()
    for row in rows {
        let address = geocoder.address(of: map.point(row.east, row.north), accuracy: Metres(row.accuracy))
        #expect(address.text == row.text + ", Vaduz, Liechtenstein", "\(row)")
        #expect(address.alternative == row.alternative, "\(row)")
        #expect(address.line1?.contains(" or ") == false)
    }
}

@Test func aUnitIsNamedOnlyWhereNoOtherCouldBeMeant() throws {
    let map = town()
    let geocoder = try map.geocoder()
    let found = [1.0, 5].map { geocoder.address(of: map.point(-101, 10), accuracy: Metres($0)) }
    #expect(found.map { $0.unit } == ["A", nil])
    #expect(found.map { $0.alternative } == [nil, nil])
}

@Test(arguments: [
    (40.7, -73.74, "32 or 34 Main, Town, NY", "5 Back or 40 Main, Town, NY"),
    (47.65, 18.32, "Town, Main 32 or 34", "Town, Back 5 or Main 40"),
])
func aTossUpKeepsTheLocalOrder(latitude: Double, longitude: Double, oneStreet: String, twoStreets: String) throws {
    let map = TestMap(latitude: latitude, longitude: longitude)
    for (east, tags) in [(0.0, "#32|@Main"), (10, "#34|@Main"), (100, "#40|@Main"), (110, "#5|@Back")] {
        map.node(east, 0, tags + "|addr:city=Town")
    }
    let geocoder = try map.geocoder()
    #expect(geocoder.address(of: map.point(4, 0), accuracy: Metres(5)).text?.hasPrefix(oneStreet + ", ") == true)
    #expect(geocoder.address(of: map.point(104, 0), accuracy: Metres(5)).text?.hasPrefix(twoStreets + ", ") == true)
}

/// Returns the street line that a fix between two address nodes gets, from beside each of them.
private func lines(_ first: String, _ second: String, in map: TestMap) throws -> [String] {
    map.node(0, 0, "#\(first)|@Main")
    map.node(4, 0, "#\(second)|@Main")
    let geocoder = try map.geocoder()
    return [1.0, 3].map { geocoder.address(of: map.point($0, 0), accuracy: Metres(5)).text ?? "" }
}

@Test(arguments: [
    ("8", "8號"), ("8-1", "8之1號"), ("8號之1", "8之1"), ("１２", "12番地"), ("٢٥", "25"), ("07", "No. 7"), ("12-a", "12 A"),
    ("1-3", "1"), ("1 – 5", "3"), ("7;9", "9"), ("7a, 7b", "7B"), ("4 с1", "4С1"),
])
func oneNumberInTwoSpellingsIsNoTossUp(first: String, second: String) throws {
    #expect(try lines(first, second, in: TestMap()).filter { $0.contains(" or ") } == [])
}

@Test(arguments: [
    ("9", "10"), ("1-3", "13"), ("1-5", "2"), ("1/2", "12"), ("8-2", "8-10"), ("12", "12a"), ("4 к1", "4 с1"),
    ("1", "10"), ("1", "1/3"),
])
func aTossUpReadsTheSameWhicheverIsNearer(lower: String, higher: String) throws {
    let expected = "Main \(lower) or \(higher), Vaduz, Liechtenstein"
    #expect(try lines(higher, lower, in: TestMap()) == [expected, expected])
}

@Test func inTaiwanAHyphenMakesNoRange() throws {
    let found = try lines("8", "8-10", in: TestMap(latitude: 25.04, longitude: 121.53))
    #expect(found.map { $0.contains("8 or 8-10") } == [true, true])
}
