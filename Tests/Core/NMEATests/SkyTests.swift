import Geo
import NMEA
import Testing

private let twoPages = [
    "GPGSV,2,1,05,01,10,100,30,02,20,200,,03,30,300,00,04,40,040,40", "GPGSV,2,2,05,05,50,050,45",
]

/// The GSV of each epoch, and the satellites heard in each.
private let skies: [(epochs: [[String]], heard: [Int?])] = [
    ([[], twoPages, [], []], [nil, 3, 3, 3]),
    ([twoPages, ["GPGSV,1,1,01,01,10,100,30"], ["GPGSV,1,1,00"]], [3, 1, 0]),
    ([twoPages, [twoPages[0]], [twoPages[1]], [twoPages[0]]], [3, 3, 3, 3]),
    ([twoPages + ["GAGSV,1,1,01,01,10,100,30", "GLGSV,1,1,01,65,10,100,30"]], [5]),
    ([["GPGSV,1,1,02,01,10,100,30,02,10,100,,1", "GPGSV,1,1,02,01,10,100,,02,10,100,20,6"]], [2]),
    ([["GPGSV,1,1,02,70,10,100,30,193,10,100,30", "GLGSV,1,1,01,70,10,100,30", "GQGSV,1,1,01,01,10,100,30"]], [2]),
    ([["GBGSV,1,1,01,07,,,31,B"]], [1]),
    ([["GPGSV,1,1,02,01,-2,100,30.5,02,10.5,100.5,20"]], [2]),
    (
        [["GLGSV,1,1,01,65,10,100,30"]] + Array(repeating: ["GPGSV,1,1,01,01,10,100,30"], count: 6),
        [1, 2, 2, 2, 2, 2, 1]
    ),
]

@Test(arguments: skies)
func eachSatelliteWithASignalCountsOnce(epochs: [[String]], heard: [Int?]) {
    let decoded = Decoded(nmea(epochs.enumerated().flatMap { [gga("12000\($0.offset)")] + $0.element }))
    #expect(decoded.epochs.map(\.satellitesHeard) == heard)
    #expect(decoded.counts.mostSatellitesHeard == heard.compactMap { $0 }.max())
}

@Test(
    arguments: [
        ([20, 45, 30, 41, 0, 44, 42], 43), ([30, 31, 32, 33], 31.5), ([33, 32, 31, 30], 31.5), ([45, 44, 43, 0], nil),
    ] as [([Int], Double?)])
func theSignalStrengthIsTheMeanOfTheFourStrongest(strengths: [Int], mean: Double?) {
    let pages = strengths.enumerated().map { "GPGSV,\(strengths.count),\($0 + 1),07,0\($0 + 1),10,100,\($1)" }
    let decoded = Decoded(nmea([gga("120000"), gga("120001")] + pages + [gga("120002")]))
    #expect(decoded.epochs.map(\.signalStrength) == [nil, mean, mean])
}

@Test(
    arguments: [([], nil), ([1], nil), ([2], .two), ([3, 2], .three), ([1, 2, 3], .three)]
        as [([Int], Epoch.Dimensions?)])
func aFixIs3DIfAnyGSASaysSo(modes: [Int], dimensions: Epoch.Dimensions?) {
    let decoded = Decoded(nmea([gga("120000")] + modes.map { "GNGSA,A,\($0),07,,,,,,,,,,,,2,1,1" } + [gga("120001")]))
    #expect(decoded.epochs.map(\.dimensions) == [dimensions, nil])
}

@Test func theSkyListsEachSatelliteWithItsStrongestSignal() {
    let text = nmea(
        gga("120000"), "GNGSA,A,3,07,,,,,,,,,,,,2,1,1,1", gga("120001"), "GNGSA,A,3,07,,,,,,,,,,,,2,1,1,3",
        "GPGSV,1,1,02,07,10,100,30,46,,,,1", "GPGSV,1,1,01,07,10,100,41,6", "GAGSV,1,1,01,07,85,359,22,7")
    #expect(
        Decoded(text).satellites == [
            Satellite(
                system: .gps, number: 7, elevation: Degrees(10), azimuth: Degrees(100), strength: 41, isUsed: false),
            Satellite(system: .sbas, number: 46, elevation: nil, azimuth: nil, strength: 0, isUsed: false),
            Satellite(
                system: .galileo, number: 7, elevation: Degrees(85), azimuth: Degrees(359), strength: 22, isUsed: true),
        ])
}

@Test(arguments: [1, 7, 8, 20])
func everyGSAOfTheLatestEpochMarksItsSatellites(count: Int) {
    let gsas = (1...count).map { "GPGSA,A,3,\($0),,,,,,,,,,,,2,1,1" }
    let pages = (1...21).map { "GPGSV,21,\($0),21,\($0),10,100,30" }
    let earlier = [gga("120000")] + Array(repeating: "GPGSA,A,3,21,,,,,,,,,,,,2,1,1", count: count)
    let satellites = Decoded(nmea(earlier + [gga("120001")] + gsas + pages)).satellites
    #expect(satellites.filter(\.isUsed).map(\.number) == Array(1...count))
}
