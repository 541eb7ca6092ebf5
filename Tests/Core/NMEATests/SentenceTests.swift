import Geo
import Testing

private let place = "4730.0,N,00915.0,E"

private typealias Validity = (bodies: [String], isFix: Bool)

private let qualities: [Validity] = (0...9).map { ([gga("120000", quality: $0)], ![0, 6, 7, 8].contains($0)) }

private let modes: [Validity] = "ADRFPNEMS".flatMap { (mode: Character) -> [Validity] in
    let isFix: Bool = !"NEMS".contains(mode)
    return [(["\(rmc("120000")),\(mode),V"], isFix), (["GNGNS,120000,\(place),N\(mode)N,08,1.0,5,,,"], isFix)]
}

private let statuses: [Validity] = [
    ([rmc("120000", status: "V")], false),
    (["GPGLL,\(place),120000,A"], true),
    (["GPGLL,\(place),120000,A,E"], false),
    (["GPGLL,\(place),120000,V"], false),
    (["GPGLL,\(place)"], false),
    ([gga("")], false),
    ([gga("240000")], false),
    ([gga("120060")], false),
    ([gga("120000", quality: 6), rmc("120000")], false),
    ([rmc("120000", status: "V"), "GPGLL,\(place),120000,A"], false),
    ([gga("120000", quality: 0, talker: "GA"), gga("120000")], true),
    ([gga("120000", quality: 0), "GNGNS,120000,\(place),NA,08,1.0,5,,,"], true),
]

@Test(arguments: qualities + modes + statuses)
func onlyAMeasuredPositionIsAFix(bodies: [String], isFix: Bool) {
    #expect(Decoded(nmea(bodies)).epochs.map { $0.fix != nil } == [isFix])
}

private let places: [(text: String, expected: [Double]?)] = [
    ("5130.00,N,00007.50,W", [51.5, -0.125]),
    ("3345.000000000000,S,15115,E", [-33.75, 151.25]),
    ("9000.0,S,18000.0,W", [-90, -180]),
    ("0000.0,N,00130.0,E", [0, 1.5]),
    ("4760.0000,N,915.0,E", [48, 9.25]),
    ("4761.0,N,00915.0,E", nil),
    ("9001.0,N,00915.0,E", nil),
    ("4730.0,N,72000.0,E", nil),
    ("0000.0,N,00000.0,E", nil),
    ("4730.0,,00915.0,E", nil),
    ("4730.0,E,00915.0,N", nil),
    ("47x0.0,N,00915.0,E", nil),
    ("-4730.0,N,00915.0,E", nil),
]

@Test(arguments: places)
func coordinatesAreDegreesAndMinutes(text: String, expected: [Double]?) {
    let coordinate = Decoded(nmea("GPGGA,120000,\(text),1,08,1.0,,,,,,")).fixes.first?.coordinate
    #expect(coordinate.map { [$0.latitude, $0.longitude] } == expected)
}

@Test(arguments: [
    ("000001", 1000), ("000001.", 1000), ("000001.5", 1500), ("000001.05", 1050), ("000001.12399", 1123),
    ("235960.5", 86_400_500),
])
func timesKeepTheirMilliseconds(text: String, expected: Int32) {
    #expect(Decoded(nmea(gga(text))).fixes.map(\.time.millisecondOfDay) == [expected])
}

/// The first sentence of each pair ends early, or has a field that is the start of the second's.
@Test(arguments: [
    "GPGGA,120000", "GPGGA,120000.5,4730.0", "GPGGA,120000.5,4730.0,N,00915.", gga("120000.5", quality: 0),
])
func aFieldIsNotTakenForAnEarlierOneThatItStartsLike(earlier: String) {
    let later = "GPGGA,120000.55,4730.06,N,00915.06,E,1,08,1.0,,,,,,"
    #expect(Decoded(nmea(earlier, later)).fixes == Decoded(nmea(later)).fixes)
}

private let hdops: [(bodies: [String], hdop: Double?)] = [
    ([gga("120000", hdop: "99.0"), gsa(hdop: "1.5")], 99),
    ([gga("120000", hdop: ""), gsa(hdop: "1.5")], 1.5),
    ([gga("120000", hdop: ""), "GNGNS,120000,\(place),AN,08,1.25,5,,,", gsa(hdop: "1.5")], 1.25),
    ([rmc("120000"), "GNGSA,A,3,01,,,,,,,,,,,,2.5,1.5,2.0,3"], 1.5),
    ([rmc("120000"), "GPGSA,A,2,01,02,03,,,,,,,,,,,1.5,"], 1.5),
    ([rmc("120000"), "GPGSA,A,3,01,02,03,04,,,,,,,,,3,1.5,2"], 1.5),
    ([rmc("120000"), "GPGSA,A,3,23,13,07,25,,,,,,,,,,,,,,,,,,,,,09.2,01.5,05.7"], 1.5),
    ([rmc("120000"), "GPGSA,A,3,01,02,03,04,2.5,1.5,2.0"], 1.5),
    ([rmc("120000"), "GLGSA,A,1,,,,,,,,,,,,,99.0,99.0,99.0", gsa(hdop: "1.5")], 1.5),
    ([rmc("120000"), "GPGSA,A,1,,,,"], nil),
]

@Test(arguments: hdops)
func hdopComesFromThePositionElseFromGSA(bodies: [String], hdop: Double?) {
    #expect(Decoded(nmea(bodies)).fixes.map(\.hdop) == [hdop])
}

private let motions: [(bodies: [String], speed: Double?, course: Double?)] = [
    ([rmc("120000", motion: "3600,90.5"), "GPVTG,10,T,,M,1,N,2,K"], 1852, 90.5),
    ([rmc("120000", motion: ","), "GPVTG,10,T,,M,3600,N,2,K,A"], 1852, 10),
    ([rmc("120000", motion: "3600,"), "GPVTG,10,T,,M,1,N,2,K,A"], 1852, 10),
    ([gga("120000"), "GPVTG,,T,,M,,N,36,K"], 10, nil),
    ([gga("120000"), "GPVTG,10,T,,M,1,N,2,K,N"], nil, nil),
    ([gga("120000"), rmc("120000", status: "V")], nil, nil),
    ([rmc("120000", motion: "-1,361")], nil, nil),
]

@Test(arguments: motions)
func motionComesFromRMCElseFromVTG(bodies: [String], speed: Double?, course: Double?) throws {
    let fix = try #require(Decoded(nmea(bodies)).fixes.first)
    #expect(fix.metresPerSecond?.rounded() == speed)
    #expect(fix.course?.value == course)
}

/// True heading, magnetic heading and variation.
private let headings: [(body: String, expected: [Double?])] = [
    ("GPHDT,274.5,T", [274.5, nil, nil]),
    ("GPHDT,360.0,T", [0, nil, nil]),
    ("GPHDT,,T", [nil, nil, nil]),
    ("GNTHS,77.5,A", [77.5, nil, nil]),
    ("GNTHS,77.5,V", [nil, nil, nil]),
    ("GNTHS,77.5,S", [nil, nil, nil]),
    ("HCHDM,101.5,M", [nil, 101.5, nil]),
    ("HCHDG,359.0,2.5,E,7.0,W", [nil, 1.5, -7]),
    ("HCHDG,1.0,2.5,W,,", [nil, 358.5, nil]),
    ("GPRMC,120000,A,\(place),0,0,010626,3.5,E", [nil, nil, 3.5]),
]

@Test(arguments: headings)
func headingsAreRead(body: String, expected: [Double?]) throws {
    let compass = try #require(Decoded(nmea(body)).epochs.first).compass
    #expect([compass.trueHeading?.value, compass.magneticHeading?.value, compass.variation?.value] == expected)
}

private let separations: [(String, Double?)] = [
    ("GPGGA,120000,4730.0,N,00915.0,E,1,08,0.9,455.5,M,-48.25,M,,", -48.25),
    ("GPGGA,120000,4730.0,N,00915.0,E,1,08,0.9,,,48,M,,", 48),
    ("GPGGA,120000,4730.0,N,00915.0,E,1,08,0.9,455.5,M,,M,,", nil),
    ("GPGGA,120000,4730.0,N,00915.0,E,1,08,0.9,455.5,M,9999.9,M,,", nil),
    ("GPGGA,120000,4730.0,N,00915.0,E,1,08,0.9,455.5", nil), (rmc("120000"), nil),
    ("GNGNS,120000,4730.0,N,00915.0,E,AN,08,0.9,455.5,47.5,,", 47.5),
]

@Test(arguments: separations) func ggaAndGNSStateTheGeoidSeparation(body: String, expected: Double?) {
    #expect(Decoded(nmea(gga("115959"), body)).fixes.map(\.geoidSeparation?.value) == [48, expected])
}
