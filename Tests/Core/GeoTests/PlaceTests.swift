import Geo
import Testing

private func at(_ parts: [Double]) -> Coordinate? { Coordinate(latitude: parts[0], longitude: parts[1]) }

@Test(arguments: [[90.001, 0], [0, -180.001], [.nan, 0], [0, .infinity]] as [[Double]])
func placesOffTheEarthAreRefused(parts: [Double]) { #expect(at(parts) == nil) }

private let arcs: [(from: [Double], to: [Double], degrees: Double, bearing: Double)] = [
    ([0, 0], [1, 0], 1, 0), ([0, 179.5], [0, -179.5], 1, 90), ([0, 0], [0, -90], 90, 270),
    ([-89, 10], [-89, -170], 2, 180), ([0, 0], [45, 90], 90, 45),
]

@Test(arguments: arcs)
func distancesAndBearingsFollowGreatCircles(from: [Double], to: [Double], degrees: Double, bearing: Double) throws {
    let (start, end) = (try #require(at(from)), try #require(at(to)))
    let length = Metres(degrees * 111_195.084)
    #expect(abs(start.distance(to: end).value - length.value) < 0.1)
    #expect(start.bearing(to: end).separation(from: Degrees(bearing)).value < 1e-6)
    #expect(start.moved(by: length, towards: Degrees(bearing)).distance(to: end) < Metres(0.1))
}

@Test(arguments: [(-90, 270), (360, 0), (725, 5), (-1e-20, 0)] as [(Double, Double)])
func directionsWrap(angle: Double, expected: Double) { #expect(Degrees(angle).normalized == Degrees(expected)) }

private let accuracies: [(hdop: Double?, satellites: Int?, metres: Double?)] = [
    (2, 4, 10), (2, 3, 100), (2, 1, 100), (30, 3, 150), (2, 0, 10), (2, nil, 10), (98, 8, 490), (99, 8, nil),
    (0, 8, nil), (nil, 3, nil),
]

@Test(arguments: accuracies)
func accuracyIsHDOPTimesUEREUnlessWeak(hdop: Double?, satellites: Int?, metres: Double?) throws {
    var fix = Fix(coordinate: try #require(at([47, 9])), time: Timestamp(date: nil, millisecondOfDay: 0))
    (fix.hdop, fix.satellitesUsed) = (hdop, satellites)
    #expect(fix.accuracy()?.value == metres)
}
