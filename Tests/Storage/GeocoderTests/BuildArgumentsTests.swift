import PinfixAddressIndex
import PinfixIndexBuilder
import PinfixLinux
import Testing

@Test(arguments: [("andorra.osm.pbf", "andorra"), ("Town.OSM.bz2", "Town"), (".hidden.osm", "hidden"), (".osm", "map")])
func anIndexInAFolderIsNamedAfterItsMap(mapName: String, stem: String) throws {
    let map = TestMap()
    defer { withExtendedLifetime(map) {} }
    #expect(try IndexBuild.outputPath(for: "downloads/" + mapName, at: map.folder) == "\(map.folder)/\(stem).pinfix")
}

@Test func anAreaWhoseWestEdgeIsFurtherEastCrosses180Degrees() throws {
    let expected = Box(west: 1_790_000_000, south: -170_000_000, east: 1_810_000_000, north: -160_000_000)
    #expect(try IndexBuild.area(parsing: "179,-17,-179,-16") == expected)
}

@Test func anEmptyAreaIsExplainedWithACauseAndARemedy() throws {
    let map = TestMap()
    defer { withExtendedLifetime(map) {} }
    map.node(0, 0, "#1|@Main")
    var build = IndexBuild(input: map.folder + "/map.osm", output: try map.build())
    build.area = try IndexBuild.area(parsing: "47.1,9.4,47.2,9.6")
    do {
        _ = try build.run()
        Issue.record("The area holds nothing, so the build should fail.")
    } catch {
        #expect(error.cause.hasSuffix("has no addresses, named streets or places inside --bbox."))
        #expect(error.remedy?.contains("longitude first") == true)
    }
}
