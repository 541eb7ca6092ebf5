import Geo
import Geocoder
import PinfixIndexBuilder
import PinfixMotion
import Testing

private let origins = [
    "tw": (22.71, 120.41), "kr": (36.41, 127.91), "jp": (35.91, 139.41), "cn": (30.91, 113.11), "gb": (50.61, -4.61),
    "ca": (53.9, -122.7), "de": (51.0, 10.0), "sg": (1.3, 103.85),
]

/// A map with nested boundaries, each given as "LEVEL|name=NAME".
private func map(in country: String, boundaries: [String] = []) throws -> TestMap {
    let (latitude, longitude) = try #require(origins[country])
    let map = TestMap(latitude: latitude, longitude: longitude)
    for tags in boundaries {
        let outline = map.square(0, 0, radius: 3000)
        map.relation([("way", outline, "outer")], "type=boundary|boundary=administrative|admin_level=" + tags)
    }
    return map
}

@Test(
    arguments: [
        ("tw", ["4|name=海寧市", "7|name=明湖區", "9|name=松里"], "#8|@松路", "海寧市 明湖區 松路 8, Taiwan"),
        ("tw", ["4|name=臺寧市", "7|name=明湖區"], "#8|@松路|addr:city=台寧市", "台寧市 明湖區 松路 8, Taiwan"),
        ("kr", ["4|name=가람도", "6|name=한솔시", "7|name=솔구", "8|name=미르동"], "#2|@가로", "가람도 한솔시 솔구 가로 2, South Korea"),
        ("kr", [], "#2|@가로|addr:city=한솔시 솔구|addr:district=솔구", "한솔시 솔구 가로 2, South Korea"),
        ("cn", ["4|name=湖省", "5|name=云市", "6|name=青区"], "#8|@禾路", "湖省 云市 青区 禾路 8, China"),
        ("jp", ["7|name=霧市", "8|name=北区", "9|name=桜町", "10|name=桜町二丁目"], "#5|@朝通", "霧市 北区 桜町二丁目 朝通 5, Japan"),
        ("jp", ["7|name=霧市", "8|name=北区", "9|name=桜町"], "#8-5|addr:quarter=桜町", "霧市 北区 桜町 8-5, Japan"),
        ("jp", [], "#5|@朝通|addr:city=霧市|addr:neighbourhood=桜町", "霧市 桜町 朝通 5, Japan"),
        ("gb", [], "#6|@Fore St|addr:village=Treva|addr:city=Pol", "6 Fore St, Treva, Pol, United Kingdom"),
        ("gb", [], "#6|addr:place=Treva|addr:city=Pol", "6 Treva, Pol, United Kingdom"),
        ("de", ["8|name=Stadt", "10|name=Viertel"], "#6|@Weg|addr:suburb=Vorort", "Weg 6, Stadt, Germany"),
        ("de", ["8|name=Dorf"], "#6|addr:place=Dorf", "Dorf 6, Germany"),
        ("de", ["2|name=Eins/Un/Uno|ISO3166-1=DE", "8|name=Stadt"], "#6|@Weg", "Weg 6, Stadt, Germany"),
        ("ca", [], "#6|@Fir St|addr:city=Cedar, BC|addr:state=BC", "6 Fir St, Cedar, BC, Canada"),
        ("sg", [], "#6|@Quay|addr:city=Singapore|addr:postcode=048616", "6 Quay, Singapore 048616"),
    ] as [(String, [String], String, String)])
func anAddressHasEachPartThatALetterNeedsOnce(country: String, boundaries: [String], tags: String, text: String) throws
{
    let map = try map(in: country, boundaries: boundaries)
    map.node(0, 0, tags)
    #expect(try map.geocoder().address(of: map.origin).text == text)
}

@Test func aChosenLanguageNamesTheCountry() throws {
    let map = try map(in: "de", boundaries: ["2|name=Eins/Un|name:fr=Allemagne|ISO3166-1=DE", "8|name=Stadt"])
    var build = IndexBuild(input: map.folder + "/map.osm", output: try map.build())
    build.language = "fr"
    _ = try build.run()
    #expect(Geocoder(indexPaths: [build.output]).address(of: map.origin).country == "Allemagne")
}

@Test func aStreetInTaiwanTakesItsCityAndDistrictFromItsHouses() throws {
    let map = try map(in: "tw")
    map.street("松路", north: 0)
    map.node(0, 20, "place=village|name=夜市")
    for east in [80.0, 90] { map.node(east, 10, "#\(Int(east))|@松路|addr:city=海寧市|addr:district=明湖區") }
    #expect(try map.geocoder().address(of: map.origin).text == "海寧市 明湖區 松路, Taiwan")
}

@Test func aBritishHouseIsInTheVillageAroundIt() throws {
    let map = try map(in: "gb")
    map.node(0, 200, "place=village|name=Treva")
    for east in [0.0, 900] { map.node(east, 0, "#6|@Fore St|addr:city=Pol") }
    let geocoder = try map.geocoder()
    #expect([0, 900].map { geocoder.address(of: map.point($0, 0)).line2 } == ["Treva, Pol", "Pol"])
}

@Test(arguments: [
    ("name=201 Corrigal St", "201 Corrigal Street"), ("addr:housename=201 Corrigal Street", "201 Corrigal Street"),
    ("name=Pol", "201 Corrigal Street"), ("name=Quay|addr:housename=The Quay", "The Quay, 201 Corrigal Street"),
    ("name=Quay Centre|addr:housename=QUAY", "Quay Centre, 201 Corrigal Street"),
    // These say something new.
    ("name=Block 201", "Block 201, 201 Corrigal Street"), ("name=Corrigal Inn", "Corrigal Inn, 201 Corrigal Street"),
    ("name=Innovation|addr:housename=Inn", "Innovation, Inn, 201 Corrigal Street"),
])
func aBuildingsNameIsShownOnlyIfItSaysSomethingNew(tags: String, start: String) throws {
    let map = try map(in: "gb")
    map.square(0, 0, radius: 8, "building=yes|#201|@Corrigal Street|addr:city=Pol|" + tags)
    #expect(try map.geocoder().address(of: map.origin).text == start + ", Pol, United Kingdom")
}

@Test(arguments: [
    ("Saint Bride’s Road", "St. Brides Rd", true), ("Haupt-Straße", "Hauptstrasse", true),
    ("Calle 1-2", "Calle 12", false), ("Mill Road", "Mill Street", false),
])
func twoSpellingsOfAStreetAreNoTossUp(one: String, other: String, areSame: Bool) throws {
    let map = TestMap()
    map.street(one, north: 0)
    map.street(other, north: 3)
    var fix = Fix(coordinate: map.origin, time: Timestamp(unixMilliseconds: 0))
    (fix.course, fix.metresPerSecond) = (Degrees(90), 14)
    let geocoder = try map.geocoder()
    for travel in [nil, Travel(of: fix)] {
        let found = geocoder.address(of: map.origin, accuracy: Metres(5), travel: travel)
        #expect(found.alternative == (areSame ? nil : other))
    }
}

@Test(
    arguments: [
        ("ref=170", "Road 170", nil), ("ref=4a", "Road 4a", nil), ("ref=6; 12", "Road 6/12", nil),
        ("ref=A 1;E 20", "A 1/E 20", nil), ("ref=B 27", "B 27", "B 27"), ("name=1st Lane", "1st Lane", "1st Lane"),
    ] as [(String, String, String?)])
func aRoadsNumberIsNoHouseNumber(tags: String, line: String, streetOfHouse: String?) throws {
    let map = TestMap()
    map.way(nodes: [map.node(-500, 0), map.node(500, 0)], "highway=primary|" + tags)
    map.node(300, 12, "#23")
    let geocoder = try map.geocoder()
    #expect(geocoder.address(of: map.origin).text == line + ", Vaduz, Liechtenstein")
    #expect(geocoder.address(of: map.point(300, 12)).road == streetOfHouse)
}

@Test func farFromAVillageIsOnlyNearIt() throws {
    let map = TestMap()
    map.node(0, 0, "place=village|name=Dorf|postal_code=9999")
    let geocoder = try map.geocoder()
    let texts = [450, 550].map { geocoder.address(of: map.point($0, 0)).text }
    #expect(texts == ["9999 Dorf, Liechtenstein", "near Dorf, Liechtenstein"])
}

@Test func aHouseFindsItsStreetInEitherUnicodeForm() throws {
    let map = TestMap()
    map.way(nodes: [map.node(-500, 0), map.node(500, 0)], "highway=residential|name=St\u{E4}dtle|postal_code=9490")
    map.node(0, 10, "#1|@Sta\u{308}dtle")
    let found = try map.geocoder().address(of: map.point(0, 10))
    #expect(found.postcode == "9490")
    #expect(found.road.map { Array($0.utf8) } == Array("St\u{E4}dtle".utf8))
}
