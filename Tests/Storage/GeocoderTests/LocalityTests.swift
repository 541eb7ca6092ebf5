import Foundation
import Geo
import Testing

@testable import Geocoder

private let boundary = "type=boundary|boundary=administrative|admin_level="

@Test func ownTagsComeFirstThenBoundariesThenPlacesThenNeighboursThenTheTable() throws {
    let map = TestMap()
    map.relation([("way", map.square(0, 0, radius: 500), "outer")], boundary + "8|name=Bounded")
    map.relation([("way", map.square(0, 0, radius: 600), "outer")], boundary + "4|name=Shire")
    map.relation([("way", map.square(0, 0, radius: 600), "")], "type=boundary|boundary=postal_code|postal_code=22")
    map.node(700, 0, "place=hamlet|name=Node")
    let rows: [(east: Double, tags: String, expected: String)] = [
        (0, "|addr:city=Own|addr:postcode=11|addr:state=Mine|addr:country=AT", "Own 11 Mine at"),
        (100, "", "Bounded 22 Shire li"), (800, "", "Node - - li"),
        (-100, "|addr:country=Narnia", "Bounded 22 Shire li"),
        (-800, "", "Vaduz - - li"),
    ]
    for row in rows { map.node(row.east, 0, "#1|@Main" + row.tags) }
    let geocoder = try map.geocoder()
    for row in rows {
        let found = geocoder.address(of: map.point(row.east, 0))
        let parts = [found.city, found.postcode, found.state, found.countryCode]
        #expect(parts.map { $0 ?? "-" }.joined(separator: " ") == row.expected)
    }
    #expect(geocoder.address(of: map.point(0, 400)).summary == "area Bounded")
    #expect(geocoder.address(of: map.point(1300, 400)).summary == "area Node")

    let clipped = TestMap()
    clipped.node(0, 0, "#1|@Main|addr:city=Next Door")
    clipped.node(100, 0, "#3|@Main")
    #expect(try clipped.geocoder().address(of: clipped.point(100, 0)).city == "Next Door")
}

@Test func aCityThatIsAStateOutranksItsVillages() throws {
    let map = TestMap()
    map.relation([("way", map.square(0, 0, radius: 9000), "outer")], boundary + "4|name=Wien")
    map.node(8000, 0, "place=city|name=Wien")
    map.node(100, 0, "place=village|name=Grinzing")
    #expect(try map.geocoder().address(of: map.origin).city == "Wien")
}

@Test func aLongBorderIsExactAfterItIsCutIntoPieces() throws {
    let map = TestMap()
    func radius(_ turn: Double) -> Double { 3000 + 800 * sin(23 * turn) }
    let turns = (0..<2000).map { Double($0) * .pi / 1000 }
    let nodes = turns.map { map.node(radius($0) * cos($0), radius($0) * sin($0)) }
    let halves = [map.way(nodes: Array(nodes[...1000])), map.way(nodes: [nodes[0]] + nodes[1000...].reversed())]
    let members = halves.map { ("way", $0, "outer") } + [("way", map.square(0, 0, radius: 100), "inner")]
    map.relation(members, boundary + "2|name=Liechtenstein|ISO3166-1=LI")
    let geocoder = try map.geocoder()
    for turn in stride(from: 0, to: turns.count, by: 13).map({ turns[$0] }) {
        for step in [-2.0, 2] {
            let point = map.point((radius(turn) + step) * cos(turn), (radius(turn) + step) * sin(turn))
            let town = try #require(Towns.nearest(to: point))
            // Outside, only a town that this made-up border encloses proves the point to be abroad.
            guard step < 0 || town.coordinate.distance(to: map.origin) < Metres(2200) else { continue }
            #expect((geocoder.address(of: point).countryCode == "li") == (step < 0))
        }
    }
}

@Test func aClippedBorderStillDecidesTheCountry() throws {
    let map = TestMap()
    let border = map.way(nodes: [map.node(-300, -9000), map.node(-300, 9000)])
    for code in ["LI", "CH"] {
        map.relation([("way", border, "outer"), ("way", 9999, "outer")], boundary + "2|name=\(code)|ISO3166-1=\(code)")
    }
    map.node(-280, 0, "#1|@Main")
    let geocoder = try map.geocoder()
    #expect(geocoder.address(of: map.point(-295, 0)).countryCode == "li")
    #expect(geocoder.address(of: map.point(-305, 0)).countryCode == "ch")
}

@Test func aHouseJustAcrossTheBorderLendsNeitherItsAddressNorItsCountry() throws {
    let map = TestMap()
    for (east, code) in [(-500.0, "CH"), (500, "LI")] {
        map.relation(
            [("way", map.square(east, 0, radius: 500), "outer")], boundary + "2|name=\(code)|ISO3166-1=\(code)")
    }
    map.node(5, 0, "#1|@Customs")
    let geocoder = try map.geocoder()
    let found = [2.0, -5, -30].map { geocoder.address(of: map.point($0, 0)) }
    #expect(found.map { $0.countryCode } == ["li", "ch", "ch"])
    #expect(found.map { $0.road } == ["Customs", nil, nil])
}

@Test func aHouseInAntarcticaIsInNoTownOfChile() throws {
    let map = TestMap(latitude: -89.9, longitude: 0)
    map.node(0, 0, "#1|@Skiway")
    #expect(try map.geocoder().address(of: map.origin).text == "1 Skiway, Antarctica")
}
