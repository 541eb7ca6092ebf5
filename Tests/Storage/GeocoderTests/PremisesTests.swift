import Foundation
import Geo
import Geocoder
import PinfixAddressIndex
import Testing

/// Groups of buildings, 100 m apart along one street. A square of radius 5 is a house of 100 m².
private func lane() -> TestMap {
    let map = TestMap()
    map.street("Main", north: 0)
    // A terrace, and a detached house beyond it.
    map.square(0, 15, radius: 5, "building=house|#2|@Main|addr:unit=A")
    map.square(10, 15, radius: 5, "building=house")
    map.square(-20, 15, radius: 5, "building=yes")
    // A garage, a shed and a double garage, of which only the first says so.
    map.square(100, 15, radius: 6, "building=yes|#4|@Main")
    map.square(113, 15, radius: 5, "building=garage")
    map.square(100, 28, radius: 2, "building=yes")
    map.square(88, 15, radius: 3.2, "building=yes")
    // Address nodes in a large building, on a wall, and in front of a house.
    map.square(200, 40, radius: 30, "building=yes")
    map.node(200, 40, "#6|@Main")
    map.square(300, 15, radius: 5, "building=yes")
    map.node(300, 10, "#8|@Main")
    map.square(310, 15, radius: 5, "building=yes")
    map.square(400, 15, radius: 5, "building=yes")
    map.node(400, 5, "#10|@Main")
    map.square(411, 15, radius: 5, "building=yes")
    // A school's grounds, and a numbered part of a building.
    map.square(-100, 40, radius: 30, "amenity=school|#12|@Main")
    map.square(-100, 40, radius: 8, "building=school")
    map.square(-200, 30, radius: 20, "building=yes")
    map.square(-215, 15, radius: 4, "building:part=yes|#14|@Main")
    // A block with a courtyard and no number, beside a house.
    let block = [("way", map.square(-300, 25, radius: 15), "outer"), ("way", map.square(-300, 25, radius: 5), "inner")]
    map.relation(block, "type=multipolygon|building=apartments")
    map.node(-322, 15, "#16|@Main")
    map.square(-322, 15, radius: 5, "building=yes")
    // A hall with an extension.
    map.square(-400, 25, radius: 15, "building=yes|#18|@Main")
    map.square(-380, 15, radius: 5, "building=yes")
    // A block that is drawn in two sections.
    map.square(-500, 25, radius: 20, "building=yes|#20|@Main")
    map.square(-536, 25, radius: 16, "building=yes")
    // Nodes in front of a block, and of a large house.
    map.square(500, 40, radius: 30, "building=yes")
    map.node(480, 6, "#22|@Main")
    map.square(600, 20, radius: 10, "building=yes")
    map.node(600, 6, "#24|@Main")
    return map
}

@Test func aNumberIsGivenOnlyOnItsOwnPremises() throws {
    let rows: [(east: Double, north: Double, accuracy: Double, text: String)] = [
        (0, 15, 0, "Main 2"), (5, 15, 0, "Main 2"), (6, 15, 0, "near Main 2"), (10, 15, 7, "near Main 2"),
        (-20, 15, 0, "near Main 2"), (-9, 15, 0, "Main 2"), (-12, 15, 0, "at or near Main 2"),
        (0, 15, 4, "Main 2"), (0, 15, 6, "at or near Main 2"),
        (0, 35, 0, "Main 2"), (0, 37, 0, "near Main 2"), (100, -10, 5, "at or near Main 4"),
        (113, 15, 5, "Main 4"), (100, 28, 5, "Main 4"), (88, 15, 5, "Main 4"),
        (225, 15, 5, "Main 6"), (200, 3, 0, "Main 6"),
        (300, 19, 0, "Main 8"), (310, 15, 0, "near Main 8"), (400, 19, 0, "Main 10"), (407, 11, 0, "near Main 10"),
        (-100, 40, 5, "Main 12"), (-185, 45, 0, "Main 14"),
        (-312, 15, 0, "near Main 16"), (-300, 25, 0, "near Main 16"), (-380, 15, 0, "at or near Main 18"),
        (-525, 15, 0, "at or near Main 20"), (480, 15, 0, "Main 22"), (510, 30, 0, "near Main 22"),
        (600, 18, 0, "Main 24"), (600, 28, 0, "at or near Main 24"), (600, 28, 8, "Main 24"),
    ]
    let map = lane()
    let geocoder = try map.geocoder()
    for row in rows {
        let address = geocoder.address(of: map.point(row.east, row.north), accuracy: Metres(row.accuracy))
        #expect(address.text == row.text + ", Vaduz, Liechtenstein", "\(row)")
    }
}

@Test func thePartsClaimNoMoreThanTheLine() throws {
    let map = lane()
    let geocoder = try map.geocoder()
    let nextDoor = geocoder.address(of: map.point(10, 15), accuracy: Metres(3))
    #expect(nextDoor.match == .street)
    #expect([nextDoor.houseNumber, nextDoor.unit, nextDoor.alternative] == [nil, nil, nil])
    #expect([nextDoor.road, nextDoor.line1] == ["Main", "Main"])
    let unsure = geocoder.address(of: map.point(0, 15), accuracy: Metres(6))
    #expect(unsure.match == .house)
    #expect([unsure.houseNumber, unsure.alternative] == ["2", "near Main 2"])
}

@Test func aBuildingKeepsItsOwnNodeAgainstANearerOne() throws {
    let map = TestMap()
    map.square(0, 0, radius: 30, "building=yes")
    map.node(-25, 0, "#1|@Main")
    map.square(37, 0, radius: 5, "building=yes|#3|@Main")
    let geocoder = try map.geocoder()
    #expect(geocoder.address(of: map.point(10, 0)).text?.hasPrefix("Main 1, ") == true)
    #expect(geocoder.address(of: map.point(28, 0)).text?.hasPrefix("Main 1 or 3, ") == true)
}

@Test func aNamedBuildingIsNotNearItsNeighbourIfItHasANumberOfItsOwn() throws {
    let map = TestMap()
    map.square(0, 0, radius: 30, "building=university|name=Hall")
    map.node(10, 0, "#1|@Main")
    map.square(38, 0, radius: 5, "building=yes|#3|@Main")
    #expect(try map.geocoder().address(of: map.point(28, 0)).text?.hasPrefix("Hall, Main 1, ") == true)
}

@Test func skippedNumbersShowAMissingHouseWhereNoBuildingsAreDrawn() throws {
    let map = TestMap()
    map.street("Main", north: 0)
    for (east, number) in [(-12.0, "6"), (0, "8"), (36, "14a")] { map.node(east, 20, "#\(number)|@Main") }
    map.node(12, -20, "#11|@Main")
    let rows: [(east: Double, north: Double, accuracy: Double, text: String)] = [
        (12, 20, 0, "at or near Main 8"), (24, 20, 0, "at or near Main 14a"), (12, 20, 5, "at or near Main 8"),
        (5, 20, 0, "Main 8"), (7, 20, 5, "at or near Main 8"), (2, 33, 0, "Main 8"), (-5, 20, 0, "Main 8"),
        (46, 20, 0, "Main 14a"),
    ]
    let geocoder = try map.geocoder()
    for row in rows {
        let address = geocoder.address(of: map.point(row.east, row.north), accuracy: Metres(row.accuracy))
        #expect(address.text == row.text + ", Vaduz, Liechtenstein", "\(row)")
    }
}

@Test func anInterpolatedNumberIsSureOnlyWithinAGardenOfItsLine() throws {
    let map = TestMap()
    map.way(nodes: [map.node(0, 0, "#2|@Long"), map.node(160, 0, "#10|@Long")], "addr:interpolation=even")
    let geocoder = try map.geocoder()
    let found = [10.0, 30].map { geocoder.address(of: map.point(80, $0)).text?.split(separator: ",").first }
    #expect(found == ["Long 6", "at or near Long 6"])
}

@Test func anInterpolationLineNumbersTheBuildingsAlongItButNotBeyond() throws {
    let map = TestMap()
    map.way(nodes: [map.node(0, 0, "#2|@Long"), map.node(48, 0, "#10|@Long")], "addr:interpolation=even")
    for east in stride(from: 0.0, through: 60, by: 12) { map.square(east, 8, radius: 5, "building=house") }
    let geocoder = try map.geocoder()
    let found = [0.0, 12, 24, 60].map { geocoder.address(of: map.point($0, 6)).summary }
    #expect(found == ["house Long 2", "interpolated Long 4", "interpolated Long 6", "street Long"])
}

@Test(arguments: [(47.14, 9.52), (-16.8, 179.9999), (69.6, 19.0)])
func onlyBuildingsNearHousesAreStored(latitude: Double, longitude: Double) throws {
    let map = TestMap(latitude: latitude, longitude: longitude)
    map.node(-6, 0, "#1|@Main")
    // A tower with more corners than a feature can hold.
    let corners = (0..<300).map { SIMD2(Degrees(Double($0) * 1.2).radians, $0 % 2 == 0 ? 14 : 14.5) }
    map.ring(corners.map { (20 + $0.y * cos($0.x), $0.y * sin($0.x)) }, "building=yes")
    map.square(0, 500, radius: 5, "building=house")
    let geocoder = try map.geocoder()
    #expect(geocoder.indexes().first?.header?[.buildings].featureCount == 1)
    #expect(geocoder.address(of: map.point(8, 0)).houseNumber == nil)
}
