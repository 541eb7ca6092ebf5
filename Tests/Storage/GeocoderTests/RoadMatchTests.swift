import Geo
import Geocoder
import PinfixMotion
import Testing

private func roads() -> TestMap {
    let map = TestMap()
    map.way(nodes: [map.node(-500, 0), map.node(300, 0)], "highway=primary|name=Main|ref=B 1")
    map.way(nodes: [map.node(300, 0), map.node(500, 0)], "highway=primary|ref=B 1")
    map.way(nodes: [map.node(0, 0), map.node(0, 300)], "highway=residential|name=Side")
    map.way(nodes: [map.node(-400, 6), map.node(-200, 6)], "highway=cycleway|name=Towpath")
    map.node(6, 10, "#1|@Side")
    map.node(100, 70, "#2|addr:place=Farm")
    map.square(100, 8, radius: 6, "building=yes|name=Inn")
    map.square(200, 0, radius: 60, "leisure=park|name=Green")
    return map
}

@Test func aMovingFixNamesTheRoadAlongItsCourse() throws {
    let rows: [(east: Double, north: Double, course: Double?, speed: Double, text: String, ref: String?)] = [
        (1, 4, 90, 14, "Main", "B 1"), (1, 4, 270, 14, "Main", "B 1"), (1, 4, 0, 14, "Side", nil),
        (1, 4, 90, 1.4, "Main", "B 1"), (1, 4, 90, 0.9, "Side 1", nil),
        (-300, 5, 90, 14, "Main", "B 1"), (-300, 6, 90, 5, "Main or Towpath", nil),
        (298, 0, 90, 14, "B 1 or Main", "B 1"), (320, 0, 90, 14, "B 1", "B 1"),
        (100, 4, 90, 14, "Main", "B 1"), (200, 0, 90, 14, "Green, Main", "B 1"),
        (12, 1, nil, 14, "Main", "B 1"), (12, 1, nil, 2, "Side 1", nil), (9, 9, 90, 1.4, "Side 1", nil),
        // On an unnamed way beside the road, and then just within the road's own spread.
        (-100, -12, 90, 14, "near Main", "B 1"), (-100, -40, 90, 1.4, "near Main", "B 1"),
        (-100, -8, 90, 14, "Main", "B 1"),
        // Off every named road.
        (-100, 2, 0, 14, "near Main", "B 1"), (100, 65, 90, 14, "near Main", "B 1"), (100, 65, 90, 1.4, "Farm 2", nil),
    ]
    let map = roads()
    let geocoder = try map.geocoder()
    for row in rows {
        var fix = Fix(coordinate: map.point(row.east, row.north), time: Timestamp(unixMilliseconds: 0))
        (fix.course, fix.metresPerSecond) = (row.course.map { Degrees($0) }, row.speed)
        let address = geocoder.address(of: fix.coordinate, accuracy: Metres(5), travel: Travel(of: fix))
        #expect(address.text == row.text + ", Vaduz, Liechtenstein" && address.roadRef == row.ref, "\(row): \(address)")
    }
}
