import Foundation
import Geo
import Geocoder
import PinfixStatusView
import Testing

/// Five streets of houses, 25 m apart, which are numbered by their column and `suffix`.
private func town(columns: Range<Int>, suffix: String, without gone: (column: Int, row: Int)? = nil) -> TestMap {
    let map = TestMap()
    for row in 0..<5 {
        // A clipped map keeps the whole of a street that crosses its edge.
        map.street("Row \(row)", north: Double(row) * 60)
        for column in columns where gone.map({ $0 != (column, row) }) ?? true {
            map.node(Double(column) * 25 - 490, Double(row) * 60 + 15, "#\(column)\(suffix)|@Row \(row)")
        }
    }
    return map
}

/// The newer one's path comes last, so that the order of the settings cannot pass for the rule.
private func geocoder(old: TestMap, new: TestMap) throws -> (geocoder: Geocoder, old: String, new: String) {
    let paths = (old: try old.build(), new: try new.build())
    try FileManager.default.setAttributes([.modificationDate: Date(timeIntervalSinceNow: -60)], ofItemAtPath: paths.old)
    return (Geocoder(indexPaths: [paths.old, paths.new]), paths.old, paths.new)
}

private func number(_ column: Int, row: Int = 2, in map: TestMap, by geocoder: Geocoder) -> String? {
    let point = map.point(Double(column) * 25 - 492, Double(row) * 60 + 15)
    let address = geocoder.address(of: point, accuracy: Metres(3))
    #expect(address.alternative == nil)
    return address.houseNumber ?? address.text?.firstMatch(of: /^near Row \d (\w+)/).map { "near \($0.1)" }
}

@Test(arguments: [(column: 20, row: 2), (column: 39, row: 4)])
func anUpdateReplacesTheOldMapWhole(gone: (column: Int, row: Int)) throws {
    let (old, new) = (town(columns: 0..<40, suffix: "old"), town(columns: 0..<40, suffix: "new", without: gone))
    let (geocoder, oldPath, newPath) = try geocoder(old: old, new: new)
    #expect(number(5, in: old, by: geocoder) == "5new")
    #expect(number(gone.column, row: gone.row, in: new, by: geocoder) == "near \(gone.column - 1)new")
    #expect([oldPath, newPath].map { geocoder.successor(of: $0)?.path } == [newPath, nil])
}

@Test func aNewerPartWinsUpToItsEdgeAndNoFurther() throws {
    let (old, new) = (town(columns: 0..<40, suffix: "old"), town(columns: 0..<20, suffix: "new", without: (10, 2)))
    let (geocoder, oldPath, _) = try geocoder(old: old, new: new)
    let numbers = [0, 10, 19, 20, 39].map { number($0, in: old, by: geocoder) }
    #expect(numbers == ["0new", "near 9new", "19new", "20old", "39old"])
    #expect(geocoder.successor(of: oldPath) == nil)
    withExtendedLifetime(new) {}
}

@Test func aStripThatTheNewerMapLacksKeepsItsDoorsAndItsDoubts() throws {
    let (old, new) = (town(columns: 0..<40, suffix: "old"), town(columns: 0..<39, suffix: "new"))
    let (geocoder, oldPath, _) = try geocoder(old: old, new: new)
    let atTheCut = geocoder.address(of: new.point(470, 135), accuracy: Metres(8))
    #expect([atTheCut.houseNumber, atTheCut.alternative] == ["38new", "Row 2 39old"])
    #expect(geocoder.successor(of: oldPath) == nil)
    withExtendedLifetime(old) {}
}

@Test func anOutlyingHouseHidesNoMissingStrip() throws {
    let (old, new) = (town(columns: 0..<40, suffix: "old"), town(columns: 0..<38, suffix: "new"))
    old.node(1500, 135, "#1|@Farm")
    let (geocoder, oldPath, _) = try geocoder(old: old, new: new)
    #expect(number(39, in: new, by: geocoder) == "39old")
    #expect(geocoder.successor(of: oldPath) == nil)
    withExtendedLifetime(old) {}
}

@Test func aRenamedStreetLeavesNoTrace() throws {
    let (old, new) = (town(columns: 0..<40, suffix: "old"), TestMap())
    new.street("Renamed", north: 0)
    let address = try geocoder(old: old, new: new).geocoder.address(of: new.point(0, -3), accuracy: Metres(30))
    #expect([address.road, address.alternative] == ["Renamed", nil])
    withExtendedLifetime((old, new)) {}
}

@Test func aMapInsideTheBoxOfAnotherIsNotCoveredByIt() throws {
    let (old, new) = (town(columns: 0..<40, suffix: "old"), TestMap())
    for corner in [-3000.0, 3000] { new.node(corner, corner, "#1|@Far") }
    let (geocoder, oldPath, _) = try geocoder(old: old, new: new)
    #expect(number(5, in: new, by: geocoder) == "5old")
    #expect(geocoder.successor(of: oldPath) == nil)
    withExtendedLifetime(old) {}
}

@Test func theBoundariesOfAnOlderMapStillCount() throws {
    let (old, new) = (town(columns: 0..<40, suffix: "old"), town(columns: 0..<20, suffix: "new"))
    old.square(0, 0, radius: 900, "boundary=administrative|admin_level=8|name=Town")
    let address = try geocoder(old: old, new: new).geocoder.address(of: new.point(-365, 135))
    #expect([address.houseNumber, address.city] == ["5new", "Town"])
    withExtendedLifetime((old, new)) {}
}

@Test func anUpdateThatLacksTheBoundariesSupersedesNothing() throws {
    let (old, new) = (town(columns: 0..<40, suffix: "old"), town(columns: 0..<40, suffix: "new"))
    old.square(0, 0, radius: 900, "boundary=administrative|admin_level=8|name=Town")
    let (geocoder, oldPath, _) = try geocoder(old: old, new: new)
    let address = geocoder.address(of: new.point(-365, 135))
    #expect([address.houseNumber, address.city] == ["5new", "Town"])
    #expect(geocoder.successor(of: oldPath) == nil)
    withExtendedLifetime(old) {}
}

@Test func aSupersededIndexIsNotSearched() throws {
    let (old, new) = (town(columns: 0..<40, suffix: "old"), town(columns: 0..<40, suffix: "new"))
    old.square(0, 0, radius: 900, "boundary=postal_code|postal_code=1234")
    new.square(0, 0, radius: 900, "boundary=administrative|admin_level=8|name=Town")
    let address = try geocoder(old: old, new: new).geocoder.address(of: new.point(-365, 135))
    #expect([address.houseNumber, address.city, address.postcode] == ["5new", "Town", nil])
    withExtendedLifetime(old) {}
}
