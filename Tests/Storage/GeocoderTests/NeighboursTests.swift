import Geo
import Geocoder
import Testing

private let vaduz = (47.14, 9.52)
private let toronto = (43.66, -79.39)

/// The neighbours stand in a row, east of number 7.
@Test(
    arguments: [
        (vaduz, [(20, "#9|@Main", "1"), (120, "#2|@Back", "1")], "1"),
        (vaduz, [(20, "#9|@Main", "1"), (120, "#2|@Back", "2")], nil),
        (vaduz, [(20, "#9|@Main", "1"), (160, "#2|@Back", "2")], "1"),
        (vaduz, [(20, "#2|@Back", "1")], nil),
        (vaduz, [(60, "#9|@Main", "1")], nil),
        (vaduz, [(5, "#7|@Main", "1"), (20, "#9|@Main", "2")], "1"),
        (toronto, [(-20, "#5|@Main", "A"), (20, "#9|@Main", "A"), (30, "#2|@Back", "B")], "A"),
        (toronto, [(20, "#9|@Main", "A"), (40, "#11|@Main", "A")], nil),
        (toronto, [(-20, "#6|@Main", "A"), (20, "#8|@Main", "A")], nil),
    ] as [((Double, Double), [(Double, String, String)], String?)])
func aPostcodeIsTakenOnlyFromNeighboursThatMustShareIt(
    origin: (Double, Double), neighbours: [(Double, String, String)], expected: String?
) throws {
    let map = TestMap(latitude: origin.0, longitude: origin.1)
    map.node(0, 0, "#7|@Main")
    for (east, tags, code) in neighbours { map.node(east, 0, tags + "|addr:postcode=" + code) }
    #expect(try map.geocoder().address(of: map.origin).postcode == expected)
}

@Test func aTownLendsItsPostcodeUnlessItsHousesDiffer() throws {
    let map = TestMap()
    map.node(0, 300, "place=town|name=Town|postal_code=1")
    for (east, tags) in [(0.0, ""), (20, "|addr:postcode=1"), (40, "|addr:postcode=2"), (500, "")] {
        map.node(east, 0, "#\(east)|@Main" + tags)
    }
    let geocoder = try map.geocoder()
    #expect([0, 500].map { geocoder.address(of: map.point($0, 0)).postcode } == [nil, "1"])
}

@Test func aStreetLendsItsPostcodeOnlyAlongThePieceThatHasIt() throws {
    let map = TestMap()
    let joint = map.node(0, 0)
    map.way(nodes: [map.node(-300, 0), joint], "highway=residential|name=Main|postal_code=11")
    map.way(nodes: [joint, map.node(300, 0)], "highway=residential|name=Main")
    for (east, tags) in [(-60.0, "#1|@Main"), (60, "#3|@Main"), (-200, "#2|@Back")] { map.node(east, 10, tags) }
    let geocoder = try map.geocoder()
    #expect([-60, 60, -200].map { geocoder.address(of: map.point($0, 10)).postcode } == ["11", nil, nil])
}

@Test(arguments: [
    ("Twon", ["Town", "Town"], "Town"), ("Twon", ["Town"], "Twon"), ("Post", ["Town", "Town", "Post"], "Post"),
    ("9490", [], "Town"), ("LI", [], "Town"), ("Ii", [], "Ii"),
])
func aStrayCityYieldsToTheBoundary(own: String, others: [String], expected: String) throws {
    let map = TestMap()
    map.square(0, 0, radius: 500, "boundary=administrative|admin_level=8|name=Town")
    map.square(0, 0, radius: 5, "#1|@Main|addr:city=" + own)
    map.node(0, 5, "#1|@Main|addr:city=" + own)
    for (number, city) in others.enumerated() {
        map.node(Double(number + 1) * 20, 0, "#\(number + 2)|@Main|addr:city=" + city)
    }
    #expect(try map.geocoder().address(of: map.origin).city == expected)
}

@Test(arguments: 0..<8)
func aStrayCityDoesNotSpread(stray: Int) throws {
    let map = TestMap()
    for house in 0..<8 {
        map.node(Double(house) * 20, 0, "#\(house)|@Main|addr:city=" + (house == stray ? "Twon" : "Town"))
    }
    map.node(Double(stray) * 20, 10, "#99|@Main")
    #expect(try map.geocoder().address(of: map.point(Double(stray) * 20, 10)).city == "Town")
}

@Test(arguments: [("id", "Five", "Eight"), ("vn", "Six", "Eight"), ("se", "Seven", "Eight"), ("de", "Eight", "Nine")])
func theLevelOfACityDependsOnTheCountry(country: String, city: String, district: String) throws {
    let map = TestMap()
    for (level, name) in zip(5...9, ["Five", "Six", "Seven", "Eight", "Nine"]) {
        map.square(0, 0, radius: Double(2000 / level), "boundary=administrative|admin_level=\(level)|name=\(name)")
    }
    map.node(0, 0, "#1|@Main|addr:country=" + country)
    let address = try map.geocoder().address(of: map.origin)
    #expect([address.city, address.district] == [city, district])
}

@Test func aStrayCityYieldsToItsNeighboursWhereBoundariesAreNoCities() throws {
    let map = TestMap(latitude: 52.3, longitude: -1)
    map.square(0, 0, radius: 500, "boundary=administrative|admin_level=8|name=Borough")
    for (house, city) in ["Twon", "Town", "Town"].enumerated() {
        map.node(Double(house) * 20, 0, "#\(house)|@Main|addr:city=" + city)
    }
    #expect(try map.geocoder().address(of: map.origin).city == "Town")
}

@Test func aHouseInAustraliaIsInTheSuburbOfItsNeighbours() throws {
    let map = TestMap(latitude: -33.8, longitude: 151)
    map.node(0, 0, "#1|@Main|addr:city=Sydney")
    for east in [-20.0, 20] { map.node(east, 0, "#2|@Main|addr:suburb=Kurrabee") }
    #expect(try map.geocoder().address(of: map.origin).line2 == "Kurrabee NSW")
}

@Test func housesFarApartEachSpeakForTheirNeighbours() throws {
    let map = TestMap()
    for house in 0..<20 { map.node(Double(house) * 400, 0, "#\(house)|@Main|addr:city=Town") }
    for house in 0..<20 { map.node(Double(house) * 400, 100, "#\(house)a|@Main") }
    let geocoder = try map.geocoder()
    #expect((0..<20).allSatisfy { geocoder.address(of: map.point(Double($0) * 400, 100)).city == "Town" })
}
