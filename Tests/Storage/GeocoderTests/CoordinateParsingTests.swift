import Geo
import Geocoder
import Testing

private let exact = (47 + 8 / 60.0 + 21 / 3600.0, 9 + 31 / 60.0 + 21 / 3600.0)
private let readable: [(texts: [String], expected: (Double, Double))] = [
    (
        [
            "47.14,9.52", " 47.14 , 9.52 ", "47.14\t9.52", "47.14;9.52;", ",47.14,9.52", "４７.１４，９.５２", "+47.14 +9.52",
            "４７．１４，９．５２", "４７．１４Ｎ　９．５２Ｅ",
            "(47.14, 9.52)",
            "[47.14,9.52]",
            "\"47.14\",\"9.52\"", "'47.14','9.52'", "\"47.14, 9.52\"", "47,14 9,52", "47,14; 9,52", "47,14, 9,52",
            "\"47,14\",\"9,52\"", "47.14° N, 9.52° E", "N47.14 E9.52", "9.52e 47.14n", "47.14°\u{A0}9.52°",
            "lat=47.14 lon=9.52", "{\"lng\": 9.52, \"lat\": 47.14}", "geo:47.14,9.52", "GEO:47.14,9.52,455;u=10",
            "geo:47.14,9.52?z=17", "geo:0,0?q=47.14,9.52(Home)", "47°8.4'N 9°31.2'E", "N 47° 08.400 E 009° 31.200",
        ], (47.14, 9.52)
    ),
    (
        [
            "47°08'21\"N 9°31'21\"E", "47° 8′ 21″ N, 9° 31′ 21″ E", "47º08’21”N 9º31’21”E", "47°08'21''N 9°31'21''E",
            "N47°08'21\" E9°31'21\"", "47 08 21 N 9 31 21 E", "47 8 21, 9 31 21", "47°08'21\" 9°31'21\"",
            "47°08'21,0\"N 9°31'21,0\"E", "'47°08'21\"N 9°31'21\"E'", "\"47°08'21\"\"N\",\"9°31'21\"\"E\"",
        ], exact
    ),
    (["-33.86 -70.5", "−33.86, –70.5", "33.86S 70.5W", "S 33.86 W 70.5", "-33°51.6' -70°30'"], (-33.86, -70.5)),
    (["-0°30' .5°", "-5e-01,0.5"], (-0.5, 0.5)), (["47,9", "47 9"], (47, 9)), (["90,-180"], (90, -180)),
]

@Test(arguments: readable)
func pastedPositionsAreRead(texts: [String], expected: (Double, Double)) {
    for text in texts {
        let point = try? Coordinate(parsing: text)
        #expect(point.map { abs($0.latitude - expected.0) + abs($0.longitude - expected.1) < 1e-9 } == true, "\(text)")
    }
}

@Test(arguments: [
    "", "47.14", "47.14,", "47.14,,9.52", "47.1,9.5,455", "47,14,9", "47 8 9 31", "47.1.4 9", "nan,inf", "1e5,2",
    "0x10,2",
    "47N 9N", "-47N 9E", "47°61'N 9°E", "47.5°8'N 9°E", "lat,lon", "(33.86),151.21", "33.86,(70.5)", "geo:47.14",
    "geo:1,2;crs=moon", "1e+999,0",
])
func otherTextIsRefused(text: String) {
    #expect { try Coordinate(parsing: text) } throws: { "\($0)".contains("is not a position") }
}

@Test(arguments: [("90.0001,0", "Latitude"), ("151.2 -33.8", "Latitude"), ("0,-180.1", "Longitude")])
func outOfRangeSaysWhichPart(text: String, part: String) {
    #expect { try Coordinate(parsing: text) } throws: { "\($0)".contains("out of range. " + part) }
}

/// A space before it sends a text the long way round.
@Test(arguments: [
    "47.14,9.52", "-33.8688197,-151.2092955", "-0.0,-0.0", ".5,-.25", "47.,9.5", "47,9.5", "47.1,9.5,", "47.1,9.5\0",
    "91.0,0.1",
    "47.123456789012345678,9.5", "47.1,-", "-,-", "47.1,", "47.1.2,9.5", "0.0000000000000000001,1.0",
])
func plainDecimalsReadAsAnyOtherText(text: String) {
    let both = [text, " " + text].map { try? Coordinate(parsing: $0) }
    #expect(both[0]?.latitude.bitPattern == both[1]?.latitude.bitPattern)
    #expect(both[0]?.longitude.bitPattern == both[1]?.longitude.bitPattern)
}
