import Geo
import Geocoder
import Testing

@Test(arguments: [
    "geo:47.14,9.52,455, \r\n", "geo:0.0,0.0?q=47.14,9.52", "geo:0, 0?q=47.14,9.52", "geo:47.14,9.52?q=1,2",
])
func untidyLinksNameTheirPlace(text: String) throws {
    #expect(try Coordinate(parsing: text) == Coordinate(latitude: 47.14, longitude: 9.52))
}
