import Geo
import Geocoder
import PinfixSimulator
import Testing

private func village() -> TestMap {
    let map = TestMap()
    map.street("Main", north: 0)
    let back = map.street("Back", north: 100)
    map.node(0, 10, "#1|@Main")
    map.square(100, 20, radius: 10, "#3-5|@Main|building=yes")
    map.node(200, 90, "#7;9")
    map.node(300, 10, "#11|addr:place=Hof")
    let courtyard = [
        ("way", map.square(-100, 40, radius: 30), "outer"), ("way", map.square(-100, 40, radius: 10), "inner"),
    ]
    let block = map.relation(courtyard, "type=multipolygon|building=yes|#13")
    map.relation(
        [("relation", block, "house"), ("node", map.node(-200, 10, "#15"), "house")], "type=associatedStreet|name=Back")
    map.relation(
        [("way", back, "street"), ("way", map.square(-300, 10, radius: 4, "#17"), "house")], "type=associatedStreet")
    map.square(400, 50, radius: 40, "#19|@Main|amenity=school")
    map.square(400, 50, radius: 5, "#21|@Main|building=yes")
    map.square(-400, 50, radius: 40, "#23|@Main|landuse=industrial")
    map.node(-400, 50, "#25|@Main")
    map.square(0, 0, radius: 2000, "#99|landuse=residential")
    map.way(nodes: [map.square(0, 300, radius: 1), map.node(0, 300), 9999], "#27|@Edge|building=yes")
    for (north, rule, first, last) in [
        (-400.0, "even", "2", "22"), (-600, "alphabetic", "7a", "7k"), (-800, "all", "9-01", "9-11"),
        (-1000, "odd", "1", "10"),
    ] {
        let ends = [map.node(0, north, "#\(first)|@Long"), map.node(50, north), map.node(200, north, "#\(last)|@Long")]
        map.way(nodes: ends, "addr:interpolation=\(rule)")
    }
    return map
}

@Test func eachKindOfObjectIsMatched() throws {
    let rows: [(east: Double, north: Double, accuracy: Double, expected: String, distance: Double)] = [
        (0, 5, 0, "house Main 1", 5), (105, 25, 0, "house Main 3-5", 0), (115, 20, 0, "house Main 3-5", 5),
        (200, 85, 0, "house Back 7;9", 5), (300, 10, 0, "house Hof 11", 0),
        (-120, 40, 0, "house Back 13", 0), (-100, 40, 0, "house Back 13", 10),
        (-200, 10, 0, "house Back 15", 0), (-300, 10, 0, "house Back 17", 0),
        (400, 50, 0, "house Main 21", 0), (420, 50, 0, "house Main 19", 0),
        (-405, 50, 0, "house Main 25", 5), (-435, 50, 0, "house Main 23", 0), (0, 302, 0, "house Edge 27", 2),
        (0, -39, 0, "street Main", 49), (0, -41, 0, "street Main", 41), (200, 42, 0, "street Main", 42),
        (0, 5, 25, "house Main 1", 5), (0, 5, 26, "street Main", 5), (0, 5, 1001, "town Vaduz", 200),
        (100, -395, 0, "interpolated Long 12", 5), (10, -400, 0, "house Long 2", 10),
        (40, -600, 0, "interpolated Long 7c", 0), (140, -800, 0, "interpolated Long 9-08", 0),
        (150, -1000, 0, "interpolated Long 7", 0), (-400, 890, 0, "street Back", 790),
        (-400, 910, 0, "town Vaduz", 904),
    ]
    let map = village()
    let geocoder = try map.geocoder()
    for row in rows {
        let address = geocoder.address(of: map.point(row.east, row.north), accuracy: Metres(row.accuracy))
        #expect(address.summary == row.expected, "\(row)")
        #expect(abs(try #require(address.distance).value - row.distance) < 1, "\(row)")
    }
}

@Test(arguments: [(-16.8, 180.0), (65.0, -179.9999), (89.99999, 0.0), (-89.9999, 77.0)])
func theEdgesOfTheMapAreNotSpecial(latitude: Double, longitude: Double) throws {
    let map = TestMap(latitude: latitude, longitude: longitude)
    map.node(8, 3, "#1|@Edge")
    map.node(-25, 0, "#2|@Edge")
    map.street("Far", north: 300)
    let geocoder = try map.geocoder()
    let (house, street) = (geocoder.address(of: map.point(-4, 3)), geocoder.address(of: map.point(-20, 280)))
    #expect(house.houseNumber == "1" && abs(house.distance!.value - 12) < 0.2)
    #expect(street.road == "Far" && abs(street.distance!.value - 20) < 0.5)
}

@Test(arguments: [
    ("#1|addr:block_number=9|addr:quarter=丸の内|addr:neighbourhood=一丁目", "丸の内一丁目 9-1"),
    ("#9-1|addr:block_number=9|addr:quarter=丸の内", "丸の内 9-1"), ("#1|addr:block_number=9|@仲通り", "仲通り 1"),
    ("#1|addr:quarter=丸の内", "永代通り 1"),
])
func aHouseMayBeNumberedByItsBlock(tags: String, expected: String) throws {
    let map = TestMap(latitude: 35.681, longitude: 139.765)
    map.street("永代通り", north: 20)
    map.node(0, 0, tags)
    #expect(try map.geocoder().address(of: map.origin).line1 == expected)
}

@Test func aBlockIsPartOfTheNumberOnlyInJapan() throws {
    let map = TestMap()
    map.node(0, 0, "#461|addr:block_number=5")
    map.square(100, 0, radius: 5, "building=yes|#12|addr:block_number=G-9")
    let geocoder = try map.geocoder()
    #expect([0.0, 100].map { geocoder.address(of: map.point($0, 0)).houseNumber } == ["461", "12"])
}

@Test func aBuildingMayStraddleThe180thMeridian() throws {
    let map = TestMap(latitude: -16.8, longitude: 180)
    map.square(0, 0, radius: 20, "#1|@Date Line")
    let geocoder = try map.geocoder()
    for east in [-10.0, 0, 10] { #expect(geocoder.address(of: map.point(east, 0)).distance == Metres(0)) }
}

@Test func theTreeFindsWhatAFullScanFinds() throws {
    var random = SeededRandom(seed: 1)
    func spot() -> TestMap.Spot { (.random(in: 0...600, using: &random), .random(in: 0...600, using: &random)) }
    let map = TestMap()
    let houses = (0..<3000).map { _ in spot() }
    for (number, house) in houses.enumerated() {
        map.node(house.east, house.north, "#\(number)|@Street \(number % 70)")
    }
    let geocoder = try map.geocoder()
    for probe in (0..<200).map({ _ in spot() }) {
        let squares = houses.map { ($0.east - probe.east, $0.north - probe.north) }.map { $0 * $0 + $1 * $1 }
        let found = geocoder.address(of: map.point(probe.east, probe.north))
        let number = try #require(found.text?.firstMatch(of: /Street \d+ (\d+)/).flatMap { Int($0.1) })
        #expect(squares[number].squareRoot() - squares.min()!.squareRoot() < 0.12)
        #expect(found.road == "Street \(number % 70)")
    }
}

@Test func streetsComeBackForDrawing() throws {
    let map = TestMap()
    map.street("Lane", north: 0, kind: "footway")
    map.street("Highway", north: 100, kind: "trunk")
    map.street("Elsewhere", north: 5000)
    let geocoder = try map.geocoder()
    let streets = geocoder.streets(southWest: map.point(-50, -50), northEast: map.point(50, 150), limit: 9)
    #expect(streets.map { "\($0.name) \($0.kind)" } == ["Highway primary", "Lane path"])
    #expect(streets[0].points.count == 2 && streets[0].points[1].distance(to: map.point(500, 100)) < Metres(0.1))
    #expect(geocoder.streets(southWest: map.point(-50, -50), northEast: map.point(50, 150), limit: 1) == [streets[0]])
}

@Test func theSmallestNamedPlaceLeadsTheAddress() throws {
    let map = TestMap()
    map.street("Main", north: 0)
    let park = [("way", map.square(0, 300, radius: 290), "outer"), ("way", map.square(-150, 50, radius: 20), "inner")]
    map.relation(park, "type=multipolygon|leisure=park|name=Park")
    map.square(100, 60, radius: 30, "tourism=camp_site|name=Camp")
    map.square(100, 60, radius: 4, "building=yes|name=Showers")
    map.square(0, 30, radius: 5, "building=yes|name=Manor|addr:housename=Manor|#1|@Main")
    map.square(20, 30, radius: 5, "building=yes|name=Chapel")
    map.square(200, 60, radius: 5, "building=no|name=Ruin")
    map.node(0, 400, "tourism=alpine_hut|name=Hut")
    map.square(-70, 300, radius: 22, "building=yes|name=Barn")
    map.node(-42, 300, "building=yes|name=Shed")
    map.square(400, 10, radius: 5, "building=yes|name=7|#7|@Main")
    map.node(0, 1400, "tourism=wilderness_hut|name=Bothy")
    let rows: [(east: Double, north: Double, accuracy: Double, place: String?, text: String)] = [
        (100, 60, 10, "Showers", "Showers, Main"), (100, 60, 30, "Camp", "Camp, Main"),
        (100, 60, 50, "Park", "Park, Main"), (100, 60, 400, nil, "near Main"), (120, 60, 0, "Camp", "Camp, Main"),
        (-150, 50, 0, nil, "Main"), (-100, 5, 0, nil, "Main"), (200, 60, 0, "Park", "Park, Main"),
        (0, 30, 0, "Manor", "Manor, Main 1"), (17, 30, 0, "Chapel", "Chapel, near Manor, Main 1"),
        (0, 40, 0, "Park", "Park, Manor, Main 1"),
        (100, 60, 20, "Camp", "Camp, Main"), (-50, 300, 0, "Barn", "Barn, near Main"), (400, 10, 0, "7", "Main 7"),
        (0, 409, 0, "Hut", "Hut, near Main"),
        (0, 411, 0, "Park", "Park, near Main"), (0, 1400, 0, "Bothy", "Bothy, near Vaduz"),
    ]
    let geocoder = try map.geocoder()
    for row in rows {
        let address = geocoder.address(of: map.point(row.east, row.north), accuracy: Metres(row.accuracy))
        #expect(address.place == row.place && address.text?.hasPrefix(row.text + ", ") == true, "\(row): \(address)")
    }
}
