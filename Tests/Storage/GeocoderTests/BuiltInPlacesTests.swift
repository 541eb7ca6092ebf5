import Geo
import PinfixSimulator
import Testing

@testable import Geocoder

private func address(_ latitude: Double, _ longitude: Double) throws -> Address {
    Geocoder(indexPaths: []).address(of: try #require(Coordinate(latitude: latitude, longitude: longitude)))
}

@Test(arguments: [
    (47.1391, 9.5225, "near Vaduz, Liechtenstein"), (52.374, 4.8897, "near Amsterdam, Netherlands"),
    (39.8017, -89.6437, "near Springfield, IL, United States"), (55.737, 37.635, "near Moscow, Russia"),
    // Twin cities keep their names across a state line, even where that line is drawn badly.
    (40.728, -74.07, "near Jersey City, NJ, United States"), (49.481, 8.446, "near Ludwigshafen am Rhein, Germany"),
    (32.461, -84.9877, "near Columbus, GA, United States"),
    (51.6, -8.5, "12 km S of Kinsale, Ireland"), (-90, 0, "Antarctica"),
    (1.29, 103.85, "near Singapore"),
])
func theWordsSayHowFarTheTownIs(latitude: Double, longitude: Double, expected: String) throws {
    #expect(try address(latitude, longitude).text == expected)
}

@Test(arguments: [
    // Where a time zone is not one country's.
    (21.03, 105.85, "vn"), (15.23, 104.86, "th"), (42.66, 21.17, "xk"), (43.32, 21.9, "rs"),
    (31.9, 35.2, "ps"), (31.78, 35.2, "il"), (43.0, 41.02, "ge"), (44.95, 34.1, "ua"), (35.34, 33.32, "cy"),
    (27.15, -13.2, "eh"),
    // Enclaves, and both sides of 180°.
    (41.9029, 12.4534, "va"), (43.936, 12.447, "sm"), (42.464, 1.981, "es"), (-29.6, 28.2, "ls"),
    (67.0, 180.0, "ru"), (67.0, -180.0, "ru"), (-16.8, -179.99, "fj"),
])
func theTownLiesInTheCountryOfTheBorders(latitude: Double, longitude: Double, country: String) throws {
    let point = try #require(Coordinate(latitude: latitude, longitude: longitude))
    #expect(Borders().territory(at: point) == .country(country))
    let found = try address(latitude, longitude)
    #expect(found.countryCode == country && found.match == .town)
    #expect(try #require(found.distance) >= #require(Towns.nearest(to: point, region: country)).distance)
}

@Test(arguments: [(-75.0, -50.0), (-75, 130), (-75, -3), (-80, -10), (-89, 180)])
func antarcticaIsNoPartOfTheCountriesWhoseTimeItKeeps(latitude: Double, longitude: Double) throws {
    #expect(try address(latitude, longitude).countryCode == "aq")
}

@Test(arguments: [(-40.0, -20.0), (90, 0), (0, -140), (30, 180)])
func theHighSeasHaveNoAddress(latitude: Double, longitude: Double) throws {
    #expect(try address(latitude, longitude) == Address(match: .none))
}

@Test func landThatTwoCountriesClaimGetsATownAndNoCountry() throws {
    let abyei = try address(9.7, 28.4)
    #expect(abyei.match == .town && abyei.city != nil && abyei.countryCode == nil && abyei.country == nil)
}

@Test func theStateIsThePositionsThoughAnotherStatesTownIsNearer() throws {
    let point = try #require(Coordinate(latitude: -32, longitude: 140.8))
    #expect(Towns.nearest(to: point)?.stateCode != "SA")
    let desert = try address(point.latitude, point.longitude)
    #expect(desert.state == "South Australia" && desert.text?.hasSuffix(", SA, Australia") == true)
}

@Test(
    arguments: [
        // A shore and a lake, both nearest to a town of another province, and islands with no town.
        (58.7693, -94.1737, "Manitoba"), (53.8231, -89.8905, "Ontario"), (52.9, 173.0, "Alaska"),
        (62.0, -79.8, "Nunavut"), (53.255, -132.088, "British Columbia"),
        // An Arctic island far from any town, two lakes that states share, and the open Pacific.
        (76.7, -119.5, nil), (43.2, -87.15, nil), (59.255, -109.954, nil), (44.5, -126.0, nil),
    ] as [(Double, Double, String?)])
func theStateIsNeverThatOfAFarTown(latitude: Double, longitude: Double, state: String?) throws {
    #expect(try address(latitude, longitude).state == state)
}

@Test func everyPlaceIsSeaDisputedOrAKnownCountry() throws {
    for latitude in stride(from: -90.0, through: 90, by: 2.5) {
        for longitude in stride(from: -180.0, through: 180, by: 2.5) {
            let point = try #require(Coordinate(latitude: latitude, longitude: longitude))
            if case .country(let code) = Borders().territory(at: point) { #expect(Geocoder.isCountry(code)) }
        }
    }
}

/// Four Corners, Basel and the mouth of the Rio Grande.
@Test(arguments: [(37.0, -109.05), (47.58, 7.59), (25.95, -97.15)])
func aKeptAnswerNeverOutlastsABorder(latitude: Double, longitude: Double) throws {
    var random = SeededRandom(seed: 3)
    let origin = try #require(Coordinate(latitude: latitude, longitude: longitude))
    let kept = Borders()
    var answers: Set<String> = []
    var point = origin
    for step in 0..<2000 {
        point = (step % 50 == 0 ? origin : point)
            .moved(
                by: Metres(.random(in: 0...4000, using: &random)),
                towards: Degrees(.random(in: 0...360, using: &random)))
        let pair = [kept, Borders()].map { "\($0.territory(at: point)) \($0.state(at: point, in: "us") ?? "")" }
        #expect(pair[0] == pair[1])
        answers.insert(pair[0])
    }
    #expect(answers.count > 1)
}

@Test(arguments: [
    (45.4236, -75.7009, "Ottawa, ON"), (45.4276, -75.715, "Hull, QC"), (39.101, -84.512, "Cincinnati, OH"),
    (39.0885, -84.51, "Covington, KY"), (40.737, -74.029, "Hoboken, NJ"), (43.641, -79.381, "Toronto, ON"),
    (49.282, -123.118, "Vancouver, BC"), (47.392, 8.525, "Zürich"), (34.1, -118.33, "Los Angeles, CA"),
    (19.033, 73.03, "Navi Mumbai"),
])
func aCityKeepsItsWaterfrontAndItsSections(latitude: Double, longitude: Double, expected: String) throws {
    #expect(try address(latitude, longitude).text?.hasPrefix("near \(expected), ") == true)
}
